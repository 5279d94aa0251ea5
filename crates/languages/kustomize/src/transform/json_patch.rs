//! JSON patches (RFC 6902), with the liberties that kustomize takes.

use touchpaper_core::{Data, Entry, Fingerprint, Span, Text, Value};

use crate::{
    context::{Context, Outcome, fails},
    fields::{is_unknown, text, text_of},
    scalar,
};

pub(super) fn apply<'s>(
    cx: &Context<'s>,
    object: &mut Value<'s>,
    operations: &[Value<'s>],
) -> Outcome {
    for config in operations {
        cx.spend(1, config.span())?;
        Operation { cx, config }.apply(object)?;
    }
    Ok(())
}

struct Operation<'o, 's> {
    cx: &'o Context<'s>,
    config: &'o Value<'s>,
}

struct Pointer {
    parents: Vec<String>,
    last: String,
    span: Span,
}

impl<'s> Operation<'_, 's> {
    fn apply(&self, object: &mut Value<'s>) -> Outcome {
        let path = self.pointer("path")?;
        match text(self.config, "op") {
            "add" => self.put(object, &path, self.value(&path)?, true),
            "replace" => self.put(object, &path, self.value(&path)?, false),
            "remove" => self.take(object, &path).map(drop),
            "move" => {
                let taken = self.take(object, &self.pointer("from")?)?;
                self.put(object, &path, self.cx.copy(&taken, path.parents.len() + 1)?, true)
            }
            "copy" => {
                let from = self.pointer("from")?;
                let copy = self.cx.copy(&self.get(object, &from)?, path.parents.len() + 1)?;
                self.cx.sources.pin(copy.span());
                self.put(object, &path, copy, true)
            }
            "test" => self.test(&self.get(object, &path)?, &self.value(&path)?),
            _ => {
                let help = "write `add`, `remove`, `replace`, `move`, `copy` or `test` for `op`";
                fails(self.config.span(), "this is no operation of a JSON patch", help)
            }
        }
    }

    fn pointer(&self, key: &str) -> Outcome<Pointer> {
        let written = self.config.get(key);
        let span = written.unwrap_or(self.config).span();
        // Whatever stands before the first slash is ignored.
        let keys = written.map(text_of).unwrap_or_default().split('/').skip(1);
        let mut parents: Vec<_> =
            keys.map(|key| key.replace("~1", "/").replace("~0", "~")).collect();
        match parents.pop() {
            Some(last) => Ok(Pointer { parents, last, span }),
            None => fails(span, "this operation has no path", "write one such as `/spec/name`"),
        }
    }

    fn value(&self, path: &Pointer) -> Outcome<Value<'s>> {
        let Some(written) = self.config.get("value") else {
            return Ok(Value::new(Data::Null, path.span));
        };
        let mut value = self.cx.copy(written, path.parents.len() + 1)?;
        scalar::read_as_1_1(&mut value);
        scalar::reprint(&mut value);
        Ok(value)
    }

    /// The table or list that `path` ends in, or the unknown that it leads into.
    fn parent<'v>(&self, object: &'v mut Value<'s>, path: &Pointer) -> Outcome<&'v mut Value<'s>> {
        let mut value = object;
        for key in &path.parents {
            if is_unknown(value) {
                break;
            }
            let next = match value.data_mut() {
                Data::Table(table) => table.get_mut(key),
                Data::List(items) => index(key, items.len()).map(|index| &mut items[index]),
                _ => None,
            };
            let Some(next) = next else { return missing(path) };
            value = next;
        }
        Ok(value)
    }

    fn step(&self) -> Fingerprint {
        self.cx.fingerprint(self.config)
    }

    /// A key that is absent counts as null.
    fn get(&self, object: &mut Value<'s>, path: &Pointer) -> Outcome<Value<'s>> {
        let parent = self.parent(object, path)?;
        let found = match parent.data() {
            Data::Table(table) => table.get(&path.last),
            Data::List(items) => match index(&path.last, items.len()) {
                Some(index) => items.get(index),
                None => return missing(path),
            },
            Data::Unknown => {
                let mut part = parent.clone();
                self.cx.alter_unknown(&mut part, self.step());
                return Ok(part);
            }
            _ => return missing(path),
        };
        found.map_or(Ok(Value::new(Data::Null, path.span)), |found| self.cx.copy(found, 0))
    }

    fn take(&self, object: &mut Value<'s>, path: &Pointer) -> Outcome<Value<'s>> {
        let parent = self.parent(object, path)?;
        let taken = match parent.data_mut() {
            Data::Table(table) => table.remove(&path.last).map(|entry| entry.into_parts().1),
            Data::List(items) => index(&path.last, items.len()).map(|index| items.remove(index)),
            Data::Unknown => {
                self.cx.alter_unknown(parent, self.step());
                Some(parent.clone())
            }
            _ => None,
        };
        taken.map_or_else(|| missing(path), Ok)
    }

    /// In a list, `inserts` makes room for the value. In a table, the key need not be there either way.
    fn put(
        &self,
        object: &mut Value<'s>,
        path: &Pointer,
        value: Value<'s>,
        inserts: bool,
    ) -> Outcome {
        let parent = self.parent(object, path)?;
        match parent.data_mut() {
            Data::Table(table) => {
                table.insert(Entry::new(Text::new(path.last.clone(), path.span), value));
            }
            Data::List(items) if inserts && path.last == "-" => items.push(value),
            Data::List(items) => match index(&path.last, items.len() + usize::from(inserts)) {
                Some(index) if inserts => items.insert(index, value),
                Some(index) => items[index] = value,
                None => return missing(path),
            },
            Data::Unknown => {
                self.cx.alter_unknown(parent, self.step().and(self.cx.fingerprint(&value)))
            }
            _ => return missing(path),
        }
        Ok(())
    }

    fn test(&self, found: &Value<'s>, wanted: &Value<'s>) -> Outcome {
        let mut is_known = true;
        for value in [found, wanted] {
            crate::fields::each_scalar(value, &mut |scalar| {
                is_known &= !matches!(scalar.data(), Data::Unknown | Data::Partial(_));
            });
        }
        if found == wanted || !is_known {
            return Ok(());
        }
        let help = "correct the value that it expects, or the object";
        fails(self.config.span(), "this test fails on an object that the patch targets", help)
    }
}

/// The position that `key` names among `length`. A negative one counts from the end.
fn index(key: &str, length: usize) -> Option<usize> {
    let written: isize = key.parse().ok()?;
    let index =
        if written < 0 { length.checked_add_signed(written)? } else { written.unsigned_abs() };
    (index < length).then_some(index)
}

fn missing<T>(path: &Pointer) -> Outcome<T> {
    let help = "correct the path, add its parent first, or narrow the target";
    fails(path.span, "an object that this patch targets has nothing at this path", help)
}

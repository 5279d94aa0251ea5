//! The paths of replacements, such as `spec.terms.[name=a].tags.[example.com/b]`.

use touchpaper_core::{Data, Entry, Fingerprint, Span, Table, Text, Unknown, Value, limits};

use crate::{
    context::{Context, Outcome, Stop, fails},
    fields::{is_null, is_scalar, is_unknown, text_of},
    object::set,
    selector::Pattern,
};

#[derive(Clone, Copy)]
enum Step<'t> {
    Key(&'t str),
    Index(usize),
    Every,
    /// The items in which a key has a value. An empty key stands for the item itself.
    Where(&'t str, &'t str),
}

pub(crate) struct FieldPath<'t> {
    steps: Vec<Step<'t>>,
    span: Span,
}

/// What a replacement does at each field of a [`FieldPath`].
pub(crate) struct Write<'w, 's> {
    pub(crate) creates: bool,
    /// All that the replacement depends on.
    pub(crate) step: Fingerprint,
    /// It gets the field, and whether that has just been made.
    pub(crate) change: &'w mut dyn FnMut(&mut Value<'s>, bool) -> Outcome,
}

impl<'t> FieldPath<'t> {
    pub(crate) fn parse(path: &'t str, span: Span) -> Outcome<Self> {
        let mut steps = Vec::new();
        let mut rest = path.strip_prefix('.').unwrap_or(path);
        while !rest.is_empty() {
            if steps.len() == limits::DEPTH || rest.contains("\\.") {
                let reason = "this path cannot be read, so what it leads to is not known";
                return Err(Stop::Unknown(Unknown::new(span, reason)));
            }
            let end = match rest.starts_with('[') {
                true => rest.find("].").map(|end| end + 1),
                false => rest.find('.'),
            };
            let (step, after) = rest.split_at(end.unwrap_or(rest.len()));
            steps.push(Step::parse(step));
            rest = after.strip_prefix('.').unwrap_or(after);
        }
        Ok(Self { steps, span })
    }

    pub(crate) fn depth(&self) -> usize {
        self.steps.len()
    }

    /// The value that it leads to, or the unknown that it leads into.
    pub(crate) fn read<'v, 's>(&self, mut value: &'v Value<'s>) -> Option<&'v Value<'s>> {
        for step in &self.steps {
            value = match *step {
                _ if is_unknown(value) => break,
                Step::Key("-") if value.as_list().is_some() => value.as_list()?.last()?,
                Step::Key(key) => value.get(key)?,
                Step::Index(index) => value.as_list()?.get(index)?,
                Step::Every => return None,
                Step::Where(key, wanted) => {
                    value.as_list()?.iter().find(|item| text_under(item, key) == Some(wanted))?
                }
            };
        }
        Some(value)
    }

    pub(crate) fn write<'s>(
        &self,
        cx: &Context<'s>,
        value: &mut Value<'s>,
        write: &mut Write<'_, 's>,
    ) -> Outcome {
        if self.descend(cx, value, &self.steps, false, write)? {
            return Ok(());
        }
        let help = "correct the path, or add `options: {create: true}`";
        fails(self.span, "an object that this replacement selects has no such field", help)
    }

    /// Says whether any field was found.
    fn descend<'s>(
        &self,
        cx: &Context<'s>,
        value: &mut Value<'s>,
        steps: &[Step<'_>],
        is_new: bool,
        write: &mut Write<'_, 's>,
    ) -> Outcome<bool> {
        cx.spend(1, self.span)?;
        let Some((&step, rest)) = steps.split_first() else {
            return (write.change)(value, is_new).map(|()| true);
        };
        if is_null(value) {
            return Ok(write.creates);
        }
        if is_scalar(value) {
            let reason =
                "a replacement edits the text of this value as YAML, which is not followed";
            match is_unknown(value) {
                true => cx.alter_unknown(value, write.step),
                false => cx.obscure(value, write.step, reason),
            }
            return Ok(true);
        }
        match (step, value.data_mut()) {
            (Step::Key(key), Data::Table(table)) => {
                let is_new = write.creates && table.get(key).is_none();
                if is_new {
                    table
                        .insert(Entry::new(Text::new(key.to_owned(), self.span), self.blank(rest)));
                }
                let Some(next) = table.get_mut(key) else { return Ok(false) };
                self.descend(cx, next, rest, is_new, write)
            }
            (Step::Index(index), Data::List(items)) => {
                let is_new = write.creates && index == items.len();
                items.extend(is_new.then(|| self.blank(rest)));
                let Some(next) = items.get_mut(index) else { return Ok(false) };
                self.descend(cx, next, rest, is_new, write)
            }
            (Step::Every, Data::List(items)) => items.iter_mut().try_fold(false, |any, item| {
                Ok(self.descend(cx, item, rest, false, write)? || any)
            }),
            (Step::Where(key, wanted), Data::List(items)) => {
                cx.spend(items.len(), self.span)?;
                let pattern = Pattern::anywhere(cx, wanted, self.span)?;
                let is_wanted = |item: &Value<'_>| {
                    text_under(item, key).is_some_and(|text| pattern.matches(text))
                };
                if write.creates && !items.iter().any(is_wanted) {
                    items.push(self.item_with(key, wanted));
                }
                items.iter_mut().filter(|item| is_wanted(item)).try_fold(false, |any, item| {
                    Ok(self.descend(cx, item, rest, false, write)? || any)
                })
            }
            _ => Ok(false),
        }
    }

    /// A new value that the steps `rest` can lead into.
    fn blank<'s>(&self, rest: &[Step<'_>]) -> Value<'s> {
        let data = match rest.first() {
            None => Data::String("".into()),
            Some(Step::Key(_)) => Data::Table(Table::default()),
            Some(_) => Data::List(Vec::new()),
        };
        Value::new(data, self.span)
    }

    fn item_with<'s>(&self, key: &str, text: &str) -> Value<'s> {
        let scalar = Value::new(Data::Plain(text.to_owned().into()), self.span);
        if key.is_empty() {
            return scalar;
        }
        let mut item = Value::new(Data::Table(Table::default()), self.span);
        set(&mut item, key, scalar);
        item
    }
}

impl<'t> Step<'t> {
    fn parse(text: &'t str) -> Self {
        match text.strip_prefix('[').and_then(|inside| inside.strip_suffix(']')) {
            Some(inside) => match inside.split_once('=') {
                Some((key, wanted)) => Self::Where(key, wanted),
                None => inside.parse().map_or(Self::Key(inside), Self::Index),
            },
            None if text == "*" => Self::Every,
            None => text.parse().map_or(Self::Key(text), Self::Index),
        }
    }
}

fn text_under<'v>(item: &'v Value<'_>, key: &str) -> Option<&'v str> {
    if key.is_empty() { Some(text_of(item)) } else { item.get(key).map(text_of) }
}

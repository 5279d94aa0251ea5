//! Strategic merge, as it works on kinds for which kustomize has no schema.

use touchpaper_core::{Data, Entry, Table, Value};

use crate::{
    context::{Context, Outcome, fails},
    fields::{is_null, is_scalar, is_unknown, text_of},
    scalar,
};

const DIRECTIVE: &str = "$patch";

pub(super) fn deletes(patch: &Value<'_>) -> bool {
    patch.get(DIRECTIVE).is_some_and(|directive| text_of(directive) == "delete")
}

pub(super) struct Merge<'c, 's> {
    pub(super) cx: &'c Context<'s>,
    /// Whether a schema may say to merge lists item by item.
    pub(super) has_schema: bool,
}

impl<'s> Merge<'_, 's> {
    /// Merges the entries of `patch`, whatever its own directive says.
    pub(super) fn entries(&self, table: &mut Table<'s>, patch: &Value<'s>) -> Outcome {
        let mut added = Vec::new();
        for entry in patch.entries().filter(|entry| entry.key().as_str() != DIRECTIVE) {
            let (key, new) = (entry.key(), entry.value());
            match table.get_mut(key.as_str()).filter(|old| !is_null(old)) {
                Some(old) if !is_null(new) => self.value(old, new)?,
                _ if is_null(new) || deletes(new) => {}
                _ => added.push(Entry::new(key.clone(), self.fresh(new)?)),
            }
        }
        table.retain(|entry| {
            patch.get(entry.key().as_str()).is_none_or(|new| !is_null(new) && !deletes(new))
        });
        table.merge(Table::from_entries(added, |_, _| ()), &mut |_, _, _| ());
        Ok(())
    }

    /// What `patch` makes where nothing was: itself, without directives and nulls.
    fn fresh(&self, patch: &Value<'s>) -> Outcome<Value<'s>> {
        if patch.as_table().is_none() {
            return Ok(patch.clone());
        }
        let mut table = Table::default();
        self.entries(&mut table, patch)?;
        Ok(Value::new(Data::Table(table), patch.span()))
    }

    fn value(&self, old: &mut Value<'s>, patch: &Value<'s>) -> Outcome {
        let is_quoted = matches!(old.data(), Data::String(_));
        let is_old_scalar = is_scalar(old);
        match (old.data_mut(), patch.data()) {
            (Data::Unknown, Data::Table(_)) => {
                self.cx.alter_unknown(old, self.cx.fingerprint(patch))
            }
            (Data::Table(table), Data::Table(_)) => match patch.get(DIRECTIVE).map(text_of) {
                None | Some("merge" | "delete") => self.entries(table, patch)?,
                Some("replace") => *old = self.fresh(patch)?,
                Some(_) => {
                    let help = "write `merge`, `replace` or `delete`";
                    return fails(patch.span(), "`$patch` names no strategy here", help);
                }
            },
            (Data::List(_) | Data::Unknown, Data::List(_)) if self.has_schema => {
                let reason =
                    "the `openapi` schema says how this list is merged, and it is not read";
                self.cx.obscure(old, self.cx.fingerprint(patch), reason);
            }
            (Data::List(_), Data::List(_)) | (Data::Unknown, _) => *old = patch.clone(),
            _ if is_unknown(patch) => *old = patch.clone(),
            _ if is_old_scalar && is_scalar(patch) => {
                // The new text takes the quotes of the old, so `5` over `"1"` is a string.
                *old = patch.clone();
                if is_quoted {
                    scalar::quote(old);
                } else if matches!(old.data(), Data::String(_)) {
                    scalar::make_string(old);
                }
            }
            _ => {
                let cause = "this has another shape than the value that it patches";
                let help =
                    "give a mapping for a mapping and a list for a list, or use a JSON patch";
                return fails(patch.span(), cause, help);
            }
        }
        Ok(())
    }
}

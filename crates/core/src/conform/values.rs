//! Values that the model refuses.

use super::{Conformer, Trail};
use crate::{
    Data, Fault, Inline, Kind, Secrecy, Setting, Shown, Span, Value, closest, model::Branch, rules,
};

/// The setting that a value belongs to.
pub(super) struct Place<'c> {
    pub(super) setting: &'c Setting,
    pub(super) branch: &'c Branch,
    /// Whether the user chose its last key.
    pub(super) chosen: bool,
}

impl Place<'_> {
    pub(super) fn is_secret(&self) -> bool {
        self.setting.secrecy != Secrecy::Public
    }
}

impl<'c> Conformer<'c> {
    pub(super) fn value(
        &mut self,
        place: &Place<'c>,
        kind: &Kind,
        value: &mut Value<'_>,
        trail: &Trail<'_>,
    ) {
        if kind.admits(value, self.release) {
            return;
        }
        if let Data::Plain(text) = &mut value.data {
            let fits = |data: &Data<'_>| {
                kind.form(self.release, &mut |form| form.has_type_of(data)).is_some()
            };
            let string = Data::String(std::mem::take(text));
            let typed = match &string {
                Data::String(text) => Data::spelled_by(text),
                _ => None,
            };
            value.data = typed.filter(|typed| fits(typed) || !fits(&string)).unwrap_or(string);
            return self.value(place, kind, value, trail);
        }
        if let Some(help) =
            place.setting.hint.filter(|_| trail.stored.is_some()).and_then(|hint| hint(value))
        {
            let message = format!(
                "`{trail}` cannot be written this way, so the node refuses all of its settings"
            );
            self.faults.push(trail.fault(&rules::WRONG_TYPE, message).help(help));
            value.refused = true;
            return;
        }
        let form = kind.form(self.release, &mut |form| form.has_type_of(&value.data));
        match (form, &mut value.data) {
            (_, Data::Unknown) | (Some(_), Data::Partial(_)) => self.blank(value.span),
            (Some(Kind::List(Kind::Command(program))), Data::List(items))
                if is_one_command(program, items) =>
            {
                let message = format!(
                    "`{trail}` must be a list of commands, not one command, or the node refuses all of its settings"
                );
                let help =
                    format!("put each command in brackets of its own: `[[\"{program}\", …]]`");
                self.faults.push(trail.fault(&rules::WRONG_TYPE, message).help(help));
                value.refused = true;
            }
            (Some(Kind::List(item) | Kind::NonEmptyList(item)), Data::List(items))
                if !items.is_empty() =>
            {
                self.items(place, std::iter::repeat(item), items, trail);
            }
            (Some(Kind::Pair(left, right)), Data::List(items)) if items.len() == 2 => {
                self.items(place, [left, right], items, trail);
            }
            (Some(Kind::Command(program)), Data::List(items))
                if items.first().is_some_and(|first| {
                    first
                        .as_text()
                        .is_some_and(|text| text.known().is_none_or(|text| text == program))
                }) =>
            {
                self.items(place, std::iter::repeat(&Kind::STRING), items, trail);
            }
            (Some(Kind::Map(keys, values)), Data::Table(table)) => {
                let inside = trail.item(value.span);
                for entry in table.iter_mut() {
                    let trail = inside.key(&entry.key, None);
                    if !self.split_key(&mut entry.value, &trail) {
                        entry.refused = !self.chosen_key(keys, &entry.value, &trail);
                        self.value(place, values, &mut entry.value, &trail);
                    }
                }
            }
            (Some(Kind::Tables), Data::List(items)) => {
                for item in items {
                    self.list_table(place, item, trail);
                }
            }
            _ => {
                let fault = self.refusal(place, kind, form, value, trail);
                self.faults.push(fault.key(trail.to_string()));
                value.refused = true;
            }
        }
    }

    fn items<'k>(
        &mut self,
        place: &Place<'c>,
        kinds: impl IntoIterator<Item = &'k Kind>,
        items: &mut [Value<'_>],
        trail: &Trail<'_>,
    ) {
        for (kind, item) in kinds.into_iter().zip(items) {
            if self.is_overwhelmed() {
                return;
            }
            let trail = trail.item(item.span.or(trail.span()));
            self.value(place, kind, item, &trail);
        }
    }

    fn list_table(&mut self, place: &Place<'c>, item: &mut Value<'_>, trail: &Trail<'_>) {
        if self.is_overwhelmed() {
            return;
        }
        let trail = trail.item(item.span.or(trail.span()));
        match (&mut item.data, &place.branch.item) {
            (Data::Table(table), Some(fields)) => self.table(fields, table, &trail),
            (Data::Unknown, _) => self.blank(item.span),
            (other, _) => {
                let message =
                    format!("each item of `{trail}` must be a table, not {}", other.type_name());
                let help = format!("write each as a [[{trail}]] table");
                self.faults.push(trail.fault(&rules::WRONG_TYPE, message).help(help));
                if place.is_secret() {
                    self.sources.conceal_value(Span::NONE, item);
                }
                item.refused = true;
            }
        }
    }

    /// Why `kind` refuses `value`. `form` is the form of `kind` that has its type.
    fn refusal(
        &self,
        place: &Place<'c>,
        kind: &Kind,
        form: Option<Kind>,
        value: &Value<'_>,
        trail: &Trail<'_>,
    ) -> Fault {
        // What stands where a certificate belongs may be its key.
        let is_withheld = place.is_secret()
            || matches!(form, Some(Kind::Text(format)) if format.summarise.is_some());
        let span = value.span.or(trail.span());
        if is_withheld {
            self.sources.conceal(value.span);
        } else if let Some(home) = self.home_of_stray_secret(value, trail) {
            self.sources.conceal(value.span);
            let message = format!(
                "this value is not valid for `{trail}`, so the node refuses all of its settings"
            );
            return Fault::new(&rules::INVALID_VALUE, span, message).help(home);
        }
        let shown = match &value.data {
            _ if is_withheld => "this value".to_owned(),
            Data::String(text) => Shown(text).to_string(),
            Data::Integer(_) | Data::Float(_) => Inline(value).to_string(),
            _ => "this value".to_owned(),
        };
        let wanted = kind.describe(self.release);
        if let Some(first) = kind.first_release_for(value, self.release) {
            let message = format!(
                "`{trail}` takes {shown} only from Bottlerocket {first}, so {} refuses it",
                self.release
            );
            let help = format!("use release {first} or later; before that it must be {wanted}");
            return Fault::new(&rules::SETTING_TOO_NEW, span, message).help(help);
        }
        if matches!(value.data, Data::Null) {
            let help = format!("remove it, or give it {wanted}");
            return Fault::new(
                &rules::MISSING_VALUE,
                trail.span(),
                format!("`{trail}` has no value"),
            )
            .help(help);
        }
        let Some(form) = form else { return self.wrong_type(place, kind, value, trail) };

        let message =
            format!("{shown} is not valid for `{trail}`, so the node refuses all of its settings");
        let fault = Fault::new(&rules::INVALID_VALUE, span, message);
        let must_be = format!("it must be {wanted}");
        match (form, &value.data) {
            (Kind::Text(format), Data::String(text)) => {
                match format.advise.and_then(|advise| advise(text)) {
                    Some(advice) => fault.advice(advice),
                    None => fault.help(must_be),
                }
            }
            (Kind::Choice(choices), Data::String(text)) => {
                // Of spellings that differ in case, the first is the one that works everywhere.
                let first_like = |near: &str| {
                    choices.iter().copied().find(|choice| choice.eq_ignore_ascii_case(near))
                };
                match closest(text, choices.iter().copied()).and_then(first_like) {
                    Some(meant) => fault
                        .help(format!("did you mean `{meant}`? It must be {wanted}"))
                        .suggest(text, meant),
                    None => fault.help(must_be),
                }
            }
            _ => fault.help(must_be),
        }
    }

    /// Where a secret setting belongs, if `value` is one that followed the wrong header.
    fn home_of_stray_secret(&self, value: &Value<'_>, trail: &Trail<'_>) -> Option<String> {
        let key = Some(trail.name())
            .filter(|key| value.as_text().is_some() && self.registry.is_secret_elsewhere(key))?;
        Some(
            self.registry
                .misplaced(key)
                .map_or_else(|| "check the header above it".into(), |home| home.help(key)),
        )
    }

    /// Readies for printing a value that no declaration types.
    pub(super) fn settle(&mut self, value: &mut Value<'_>, trail: &Trail<'_>) {
        if let Some(span) = self.settle_quietly(value) {
            let message = format!("`{trail}` holds a null, which TOML cannot express");
            let fault = Fault::new(&rules::MISSING_VALUE, span, message).key(trail.to_string());
            self.faults.push(fault.help("remove it, or give it a value"));
        }
    }

    /// Types unquoted scalars by their spelling, and returns where the first null is.
    pub(super) fn settle_quietly(&self, value: &mut Value<'_>) -> Option<Span> {
        let first =
            |found: Option<Span>, inner: &mut Value<'_>| found.or(self.settle_quietly(inner));
        match &mut value.data {
            Data::Plain(text) => {
                value.data =
                    Data::spelled_by(text).unwrap_or_else(|| Data::String(std::mem::take(text)));
                None
            }
            Data::Null => Some(value.span),
            Data::List(items) => items.iter_mut().fold(None, first),
            Data::Table(table) => table.iter_mut().map(|entry| &mut entry.value).fold(None, first),
            _ => None,
        }
    }
}

/// Whether `items` are the words of a command, where a list of commands belongs.
fn is_one_command(program: &str, items: &[Value<'_>]) -> bool {
    items.first().and_then(Value::as_str) == Some(program)
        && items.iter().all(|item| item.as_list().is_none())
}

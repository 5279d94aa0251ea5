//! Reads the fields of a manifest, typed as its own program types them.

use touchpaper_core::{Data, Entry, Fault, Inline, Sources, Span, Text, Value, name_faults, rules};
use touchpaper_fleet::{
    Diagnostics,
    rules::{NO_EFFECT, RETYPED_KEY, RETYPED_VALUE},
};
use touchpaper_syntax::scalar::{reprinted_1_1, typed_1_1, typed_key_1_1};

use super::map::Map;

/// How a manifest's program types an unquoted scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    /// As kubectl and eksctl do, so that `off` and `1.10` are no strings.
    Yaml1_1,
    /// Where a string is wanted, any scalar is the text that was typed.
    AsWritten,
    /// Where a string is wanted, a scalar is typed and printed again, so `off` becomes `false`.
    Reprinted,
}

/// Reads fields, and collects their faults so that one run reports them all.
pub struct Fields<'s> {
    sources: &'s Sources,
    typing: Typing,
    /// What it has found so far.
    pub diagnostics: Diagnostics,
}

impl<'s> Fields<'s> {
    /// A reader that types scalars as YAML 1.1 does.
    pub fn new(sources: &'s Sources) -> Self {
        Self::with_typing(sources, Typing::Yaml1_1)
    }

    /// A reader for a program that types scalars its own way.
    pub fn with_typing(sources: &'s Sources, typing: Typing) -> Self {
        Self { sources, typing, diagnostics: Diagnostics::default() }
    }

    /// Adds a fault.
    pub fn report(&mut self, fault: Fault) {
        self.diagnostics.report(fault);
    }

    /// Reports that `entry` never reaches the node. `why` follows "has no effect".
    pub fn no_effect(&mut self, entry: &Entry<'_>, why: &str, help: &str) {
        let message = format!("`{}` has no effect {why}", entry.key().as_str());
        self.report(Fault::at_key(&NO_EFFECT, entry, message).help(help));
    }

    /// What it found, with each fault named by its path in `root`, after `prefix`.
    pub fn finish(mut self, prefix: &str, root: &Value<'_>) -> Diagnostics {
        if let Some(table) = root.as_table() {
            name_faults(&mut self.diagnostics.faults, prefix, table);
        }
        self.diagnostics
    }

    /// Reports that the field `name` is not what is `wanted`, unless it is a placeholder.
    pub fn mismatch(&mut self, name: &str, value: &Value<'_>, wanted: &str) {
        let found = match value.data() {
            Data::Unknown | Data::Partial(_) => return self.diagnostics.placeholder(value.span()),
            Data::Table(_) => "a mapping",
            Data::Plain(text) => typed_1_1(text).map_or("a string", |data| data.type_name()),
            other => other.type_name(),
        };
        let fault = Fault::at(
            &rules::INVALID_FIELD,
            value,
            format!("`{name}` must be {wanted}, not {found}"),
        );
        self.report(fault.help(format!("write it as {wanted}")));
    }

    /// The mapping under `key`.
    pub fn map<'d>(&mut self, parent: Map<'d>, key: &str) -> Map<'d> {
        parent.get(key).map(|value| self.as_map(key, value)).unwrap_or_default()
    }

    /// `value`, which the field `name` holds, as a mapping.
    pub fn as_map<'d>(&mut self, name: &str, value: &'d Value<'d>) -> Map<'d> {
        if value.as_table().is_none() {
            self.mismatch(name, value, "a mapping");
            return Map(None);
        }
        Map(Some(value))
    }

    /// The mapping that holds the last key of a dotted `path` from `root`, and that key.
    pub fn descend<'d, 'p>(&mut self, root: &'d Value<'d>, path: &'p str) -> (Map<'d>, &'p str) {
        let (outer, last) = path.rsplit_once('.').unwrap_or(("", path));
        (
            outer.split_terminator('.').fold(Map(Some(root)), |parent, key| self.map(parent, key)),
            last,
        )
    }

    /// The items of the list under `key`.
    pub fn list<'d>(&mut self, parent: Map<'d>, key: &str) -> &'d [Value<'d>] {
        parent.get(key).map(|value| self.as_list(key, value)).unwrap_or_default()
    }

    /// `value`, which the field `name` holds, as a list.
    pub fn as_list<'d>(&mut self, name: &str, value: &'d Value<'d>) -> &'d [Value<'d>] {
        value.as_list().unwrap_or_else(|| {
            self.mismatch(name, value, "a list");
            &[]
        })
    }

    /// The mappings in the list under `key`.
    pub fn maps<'d>(&mut self, parent: Map<'d>, key: &str) -> Vec<Map<'d>> {
        self.list(parent, key)
            .iter()
            .map(|item| self.as_map(key, item))
            .filter(|map| map.0.is_some())
            .collect()
    }

    /// A string, in which null counts as empty.
    pub fn as_text<'d>(&mut self, name: &str, value: &'d Value<'d>) -> Text<'d> {
        let name = &*touchpaper_core::shown_key(name);
        if matches!(value.data(), Data::Null) {
            return Text::new("", value.span());
        }
        let Some(text) = value.as_text() else {
            self.mismatch(name, value, "a string");
            return Text::unknown(value.span());
        };
        let Data::Plain(written) = value.data() else { return text };
        match (self.typing, typed_1_1(written)) {
            (Typing::Yaml1_1, Some(typed)) => {
                let message = format!(
                    "`{name}` must be a string, and YAML reads this as {}",
                    typed.type_name()
                );
                self.ask_for_quotes(
                    Fault::at(&rules::INVALID_FIELD, value, message),
                    name,
                    written,
                );
            }
            (Typing::Reprinted, Some(_)) => {
                if let Some(read) = reprinted_1_1(written) {
                    let message = format!("YAML 1.1 reads this value of `{name}` as `{read}`");
                    self.ask_for_quotes(Fault::at(&RETYPED_VALUE, value, message), name, written);
                    return text.derive(read);
                }
            }
            _ => {}
        }
        text
    }

    fn ask_for_quotes(&mut self, fault: Fault, name: &str, written: &str) {
        let quoted = format!("\"{written}\"");
        let is_secret = touchpaper_core::mentions_secret(name);
        let is_as_written = self.sources.text_at(fault.span()) == Some(written);
        let fault =
            fault.help(if is_secret { "quote it".into() } else { format!("quote it: `{quoted}`") });
        self.report(if is_as_written { fault.replace_with(quoted) } else { fault });
    }

    /// A string that is not empty.
    pub fn text<'d>(&mut self, parent: Map<'d>, key: &str) -> Option<Text<'d>> {
        Some(self.as_text(key, parent.get(key)?)).filter(|text| !text.as_str().is_empty())
    }

    /// A string that must be there.
    pub fn required<'d>(&mut self, parent: Map<'d>, key: &str) -> Text<'d> {
        self.text(parent, key).unwrap_or_else(|| {
            self.missing(parent, key);
            Text::unknown(parent.span())
        })
    }

    /// The strings in the list under `key`.
    pub fn texts<'d>(&mut self, parent: Map<'d>, key: &str) -> Vec<Text<'d>> {
        self.list(parent, key).iter().map(|item| self.as_text(key, item)).collect()
    }

    /// A mapping of strings.
    pub fn text_map<'d>(&mut self, parent: Map<'d>, key: &str) -> Vec<(Text<'d>, Text<'d>)> {
        let entries = self.map(parent, key).entries();
        entries
            .map(|entry| (self.key(entry), self.as_text(entry.key().as_str(), entry.value())))
            .collect()
    }

    /// A key that the user chose: as written, unless scalars are [reprinted](Typing::Reprinted).
    pub fn key<'d>(&mut self, entry: &'d Entry<'d>) -> Text<'d> {
        match self.retyped_key(entry) {
            Some(read) if self.typing == Typing::Reprinted => entry.key().derive(read),
            _ => entry.key().borrowed(),
        }
    }

    /// What YAML 1.1 makes of a key, if that differs from its text. It is reported.
    pub fn retyped_key(&mut self, entry: &Entry<'_>) -> Option<String> {
        let (written, read) = (entry.key().as_str(), typed_key_1_1(entry.key())?);
        let message = format!("YAML 1.1 reads the key `{written}` as `{read}`");
        let quoted = format!("\"{written}\"");
        self.report(
            Fault::at_key(&RETYPED_KEY, entry, message)
                .key(written)
                .help(format!("quote it: `{quoted}`"))
                .replace_with(quoted),
        );
        Some(read)
    }

    fn scalar<T>(
        &mut self,
        parent: Map<'_>,
        key: &str,
        wanted: &str,
        pick: fn(&Data<'_>) -> Option<T>,
    ) -> Option<(T, Span)> {
        let value = parent.get(key)?;
        let found = match value.data() {
            Data::Plain(text) => typed_1_1(text).as_ref().and_then(pick),
            other => pick(other),
        };
        let unquoted = || {
            let text = self
                .sources
                .text_at(value.span())?
                .strip_prefix(['"', '\''])?
                .strip_suffix(['"', '\''])?;
            let data = typed_1_1(text).filter(|data| pick(data).is_some())?;
            Some(text).filter(|text| Inline(&Value::new(data, Span::NONE)).to_string() == *text)
        };
        match found.is_none().then(unquoted) {
            Some(Some(text)) => {
                let fault = Fault::at(
                    &rules::INVALID_FIELD,
                    value,
                    format!("`{key}` must be {wanted}, not a string"),
                );
                self.report(
                    fault.help(format!("write `{text}`, without quotes")).replace_with(text),
                );
            }
            Some(None) => self.mismatch(key, value, wanted),
            None => {}
        }
        Some((found?, value.span()))
    }

    /// An integer, and its place.
    pub fn integer(&mut self, parent: Map<'_>, key: &str) -> Option<(i64, Span)> {
        self.scalar(parent, key, "an integer", |data| {
            if let Data::Integer(integer) = data { Some(*integer) } else { None }
        })
    }

    /// A boolean, and its place.
    pub fn boolean(&mut self, parent: Map<'_>, key: &str) -> Option<(bool, Span)> {
        self.scalar(parent, key, "a boolean", |data| {
            if let Data::Boolean(boolean) = data { Some(*boolean) } else { None }
        })
    }

    /// A duration in Go's syntax, written as Go prints it.
    pub fn duration(&mut self, name: &str, value: &Value<'_>) -> Text<'static> {
        let text = value.as_text().unwrap_or_default();
        let normal = text.known().and_then(touchpaper_strings::duration::go_duration);
        if normal.is_none() && text.known().is_some() {
            let fault =
                Fault::at(&rules::INVALID_FIELD, value, format!("`{name}` is not a duration"));
            self.report(fault.help("write a number and a unit, such as `90s` or `1m30s`"));
        }
        normal.map_or(Text::unknown(value.span()), |normal| Text::new(normal, value.span()))
    }

    /// A list of Kubernetes taints.
    #[cfg(feature = "taints")]
    pub fn taints<'d>(&mut self, parent: Map<'d>, key: &str) -> Vec<touchpaper_taints::Taint<'d>> {
        let items = self.maps(parent, key);
        let taint = |item: Map<'d>| {
            self.only(item, &["key", "value", "effect", "timeAdded"]);
            touchpaper_taints::Taint::new(
                self.required(item, "key"),
                self.text(item, "value").unwrap_or_default(),
                self.required(item, "effect"),
            )
        };
        items.into_iter().map(taint).collect()
    }
}

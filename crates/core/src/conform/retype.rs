//! A value of the wrong type, and the same value in the right one.

use super::{Conformer, Trail, values::Place};
use crate::{Data, Fault, Guess, Inline, Kind, Value, report::has_userinfo, rules, shown_path};

/// A value that the setting would take.
struct Retyped {
    value: Value<'static>,
    /// Whether it can only mean what the user wrote.
    certain: bool,
}

impl Conformer<'_> {
    pub(super) fn wrong_type(
        &self,
        place: &Place<'_>,
        kind: &Kind,
        value: &Value<'_>,
        trail: &Trail<'_>,
    ) -> Fault {
        if let Some(fault) = self.header_of_a_setting(kind, value, trail) {
            return fault;
        }
        let mut types: Vec<&str> = kind.forms(self.release).iter().map(type_name).collect();
        types.dedup();
        let subject = if trail.is_item() { "each item of " } else { "" };
        let message = format!(
            "{subject}`{trail}` must be {}, not {}, or the node refuses all of its settings",
            types.join(" or "),
            value.data.type_name()
        );
        // A table's own span may be lines away from its key.
        let span = if matches!(value.data, Data::Table(_)) {
            trail.span()
        } else {
            value.span.or(trail.span())
        };
        let fault = Fault::new(&rules::WRONG_TYPE, span, message);
        let key = trail.name();

        let stray = (place.chosen && !trail.is_item()).then(|| self.stray(key, value)).flatten();
        let retyped = self.retype(kind, value);
        match (stray, retyped) {
            (Some(home), _) => fault.help(home.help(key)),
            (None, Some(Retyped { value, certain })) => {
                let text = Inline(&value).to_string();
                let is_secret =
                    place.is_secret() || place.setting.secret_items_of(&value).next().is_some();
                let fault = match (is_secret, trail.is_item()) {
                    (true, _) => fault.help(format!("write it as {}", value.data.type_name())),
                    (false, true) => fault.help(format!("write `{text}`")),
                    (false, false) => {
                        fault.help(format!("write `{}` as `{text}`", shown_path([key])))
                    }
                };
                if certain { fault.replace_with(text) } else { fault }
            }
            (None, None) if matches!(value.data, Data::Partial(_)) => fault
                .help("the quotes make it a string whatever the placeholder holds: remove them"),
            (None, None) => fault.help(format!("it must be {}", kind.describe(self.release))),
        }
    }

    /// The fault of a table header that has a part too many, and so ends in a setting.
    fn header_of_a_setting(
        &self,
        kind: &Kind,
        value: &Value<'_>,
        trail: &Trail<'_>,
    ) -> Option<Fault> {
        let after_key = self.sources.of(trail.span())?.text().get(trail.span().range().end..)?;
        let is_header = matches!(value.data, Data::Table(_))
            && !trail.is_item()
            && after_key.trim_start_matches([' ', '\t']).starts_with(']');
        let takes_tables = kind.form(self.release, &mut |form| matches!(form, Kind::Tables));
        if !is_header || takes_tables.is_some() {
            return None;
        }
        let (key, table) = (shown_path([trail.name()]), trail.outer());
        let message = format!(
            "this header names the setting `{trail}` instead of its table, so the node refuses all of its settings"
        );
        let help = format!(
            "write `{key} = …` under [{table}]; its value must be {}",
            kind.describe(self.release)
        );
        Some(Fault::new(&rules::WRONG_TYPE, trail.span(), message).help(help))
    }

    /// The table that a key belongs in, if it is a setting that followed the wrong header.
    fn stray(&self, key: &str, value: &Value<'_>) -> Option<Guess> {
        let home = self.registry.misplaced(key)?;
        let Guess::Misplaced(tables) = &home else { return None };
        let takes_it = |table: &String| {
            let keys: Vec<&str> = table.split('.').skip(1).chain([key]).collect();
            self.registry
                .setting(&keys)
                .is_some_and(|setting| setting.kind.admits(value, self.release))
        };
        tables.iter().any(takes_it).then_some(home)
    }

    fn retype(&self, kind: &Kind, value: &Value<'_>) -> Option<Retyped> {
        let written = self.sources.text_at(value.span);
        let string = |text: &str| Value::from(text.to_owned());
        let mut candidates = Vec::new();
        match &value.data {
            Data::String(text) => {
                let unquoted = written.map(|written| written.trim_matches(['"', '\'']));
                let certain = unquoted == Some(text) && written != unquoted;
                let typed = Data::spelled_by(text).map(|data| Value::new(data, value.span));
                candidates.extend(typed.map(|value| Retyped { value, certain }));
                let yes = ["yes", "on"].contains(&&**text);
                if yes || ["no", "off"].contains(&&**text) {
                    candidates.push(Retyped { value: yes.into(), certain: false });
                }
                // A comma or a space may separate items, or be part of one.
                let one_item = !text.is_empty() && !text.contains([',', ' ', '[', '"', '\\']);
                // The halves of a password would no longer be recognised as one.
                let most_items = if has_userinfo(text) { 1 } else { usize::MAX };
                let parts = text.splitn(most_items, ',').map(|part| string(part.trim()));
                // The words after a program's name may have become items beside it.
                let is_command = matches!(kind, Kind::Command(_));
                candidates.push(Retyped {
                    value: Value::list(parts),
                    certain: one_item && !is_command && unquoted == Some(text),
                });
            }
            Data::Integer(_) | Data::Float(_) | Data::Boolean(_) | Data::Datetime(_) => {
                let printed = Inline(value).to_string();
                let word = |text: &&str| {
                    !text.is_empty()
                        && text
                            .bytes()
                            .all(|byte| byte.is_ascii_alphanumeric() || b"+-._:".contains(&byte))
                };
                let written = written.filter(word);
                // `1_000` and `0x10` may be meant as typed or as the number.
                let certain = written.is_some_and(|text| {
                    !text.contains(['_', 'x']) && !text.starts_with("0o") && !text.starts_with("0b")
                });
                let text = written.filter(|_| certain).unwrap_or(&printed);
                candidates.push(Retyped { value: string(text), certain });
                candidates.push(Retyped { value: Value::list([string(text)]), certain });
                match value.data {
                    Data::Float(float) if float.fract() == 0.0 && float.abs() < 1e15 => {
                        candidates.push(Retyped { value: (float as i64).into(), certain });
                    }
                    Data::Integer(bit @ (0 | 1)) => {
                        candidates.push(Retyped { value: (bit == 1).into(), certain: false })
                    }
                    _ => {}
                }
            }
            Data::List(items) if items.len() == 1 => {
                candidates.push(Retyped { value: items[0].owned(), certain: false });
            }
            _ => {}
        }
        candidates.into_iter().find(|candidate| kind.admits(&candidate.value, self.release))
    }
}

fn type_name(form: &Kind) -> &'static str {
    match form {
        Kind::Boolean => "a boolean",
        Kind::Integer(..) | Kind::Multiple(..) => "an integer",
        Kind::Fraction => "a number",
        Kind::Text(_) | Kind::Choice(_) => "a string",
        Kind::Map(..) => "a table",
        Kind::Tables => "a list of tables",
        _ => "a list",
    }
}

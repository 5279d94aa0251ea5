//! What becomes of text that upstream pastes, unquoted into YAML and unescaped into TOML.

use touchpaper_core::{Data, Fault, Table, Text, Value, name_faults};
use touchpaper_fleet::rules::GENERATOR_DEFECT;
use touchpaper_syntax::scalar::reprinted_1_1;

use crate::rules::REFUSES;

/// What YAML reads where `text` is pasted, if that is something else.
pub(crate) fn changed_in_yaml(text: &str) -> Option<String> {
    if ["null", "Null", "NULL", "~"].contains(&text) {
        Some(String::new())
    } else {
        reprinted_1_1(text)
    }
}

/// Whether YAML takes `text` for an alias, a list or a key.
pub(crate) fn breaks_yaml(text: &str) -> bool {
    text.starts_with(['*', '[']) || text.ends_with(':')
}

/// PEM text is pasted as a `|` block, which ends in exactly one line break.
pub(crate) fn as_block<'a>(pem: &Text<'_>) -> Text<'a> {
    pem.derive(format!("{}\n", pem.as_str().trim_end_matches('\n')))
}

/// Gives each string of `settings` the value that the node reads from between two quotes.
pub(crate) fn into_toml(settings: &mut Table<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    settings.number_values();
    settings.iter_mut().for_each(|entry| paste(entry.value_mut(), &mut faults));
    name_faults(&mut faults, "settings", settings);
    faults
}

fn paste(value: &mut Value<'_>, faults: &mut Vec<Fault>) {
    let read = match value.data_mut() {
        Data::List(items) => return items.iter_mut().for_each(|item| paste(item, faults)),
        Data::Table(table) => {
            return table.iter_mut().for_each(|entry| paste(entry.value_mut(), faults));
        }
        Data::String(text) if text.contains(['"', '\\', '\n']) => unescaped(text),
        _ => return,
    };
    if let Some(read) = read {
        let message = "EKS Anywhere pastes this value into TOML as it is, so the node reads each backslash as an escape";
        let help = "if that is not meant, double the backslashes";
        faults.push(Fault::at(&GENERATOR_DEFECT, value, message).help(help));
        *value.data_mut() = Data::String(read.into());
    } else {
        let message = "for Bottlerocket, EKS Anywhere pastes this value into TOML as it is, so its quote, backslash or line break breaks the user data";
        let help = "avoid those characters, or escape them as in a TOML string";
        faults.push(Fault::at(&REFUSES, value, message).help(help));
    }
}

/// The string that `"text"` is in TOML, if it is one.
fn unescaped(text: &str) -> Option<String> {
    let (mut read, mut rest) = (String::new(), text.chars());
    while let Some(character) = rest.next() {
        read.push(match character {
            '"' | '\n' => return None,
            '\\' => match rest.next()? {
                'b' => '\u{8}',
                'f' => '\u{c}',
                'n' => '\n',
                'r' => '\r',
                't' => '\t',
                same @ ('"' | '\\') => same,
                letter @ ('u' | 'U') => {
                    let mut digits = 0..if letter == 'u' { 4 } else { 8 };
                    let code =
                        digits.try_fold(0, |code, _| Some(code * 16 + rest.next()?.to_digit(16)?));
                    char::from_u32(code?)?
                }
                _ => return None,
            },
            other => other,
        });
    }
    Some(read)
}

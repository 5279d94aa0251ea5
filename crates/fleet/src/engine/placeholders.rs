//! Placeholders that went wrong in ways that the model cannot see.

use touchpaper_core::{Data, Fault, Sources, Table, Value, name_faults};

use crate::rules::{UNFILLED_PLACEHOLDER, UNQUOTED_VALUE};

/// What Go's templates print for a value that is missing.
const NO_VALUE: &str = "<no value>";

pub(super) fn check(sources: &Sources, settings: &Table<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    settings.iter().for_each(|entry| check_value(sources, entry.value(), &mut faults));
    name_faults(&mut faults, "settings", settings);
    faults
}

/// Whether `text` has an action that only Helm could have filled in.
fn has_helm_action(text: &str) -> bool {
    text.split_once("{{").is_some_and(|(_, rest)| {
        let action = rest.split("}}").next().unwrap_or(rest);
        [".Values.", ".Release.", ".Chart."].iter().any(|object| action.contains(object))
    })
}

fn check_value(sources: &Sources, value: &Value<'_>, faults: &mut Vec<Fault>) {
    match value.data() {
        Data::Table(table) => {
            table.iter().for_each(|entry| check_value(sources, entry.value(), faults))
        }
        Data::List(items) => items.iter().for_each(|item| check_value(sources, item, faults)),
        Data::Unknown if matches!(sources.unknowns_in(value.span())[..], [only] if only.is_a_name()) =>
        {
            let message =
                "this name is put in without quotes, which is not TOML, so no node boots with it";
            faults.push(
                Fault::at(&UNQUOTED_VALUE, value, message).help("put double quotes around it"),
            );
        }
        // A value that the model has refused has its finding already.
        _ => match value.as_str() {
            Some(text) if text.contains(NO_VALUE) => {
                let message = "the node gets `<no value>`, which a template prints for a value that is missing";
                faults.push(
                    Fault::at(&UNFILLED_PLACEHOLDER, value, message)
                        .help("give the template that value"),
                );
            }
            Some(text) if has_helm_action(text) => {
                let message = "nothing fills in these braces, so the node gets them as they are";
                faults.push(
                    Fault::at(&UNFILLED_PLACEHOLDER, value, message)
                        .help("pass the text through `tpl`"),
                );
            }
            _ => {}
        },
    }
}

//! Why a node refused its user data, by the message of `early-boot-config`.

use std::collections::{BTreeMap, BTreeSet};

use touchpaper_core::{Registry, Target};

use crate::{
    cause::{Cause, name_after},
    log::Line,
    rules::USER_DATA_REFUSED,
};

pub(crate) const UNIT: &str = "early-boot-config";
const CHECK_IT: &str = "check the user data, which gives the key and every other fault";

/// A parser's message goes on for this many lines at most, even if blank ones lie between.
const MESSAGE_LINES: usize = 16;

/// What is wrong with the user data, the help for it, and the setting if the message tells.
struct Refusal {
    what: String,
    help: String,
    key: Option<String>,
}

fn refusal(what: impl Into<String>, help: impl Into<String>) -> Refusal {
    Refusal { what: what.into(), help: help.into(), key: None }
}

/// The first refusal among the lines of one boot. A node stops there.
pub(crate) fn find(registry: &Registry, target: Target, boot: &[Line]) -> Option<Cause> {
    let (line, found) = boot.iter().enumerate().find_map(|(index, line)| {
        let found = if let Some(message) = line.after("Json deserialize error: ") {
            by_the_model(registry, target, message)
        } else if line.text.contains("did not contain 'settings' section") {
            let help = "put every table below `settings`, as in [settings.kubernetes]; an empty text \
                        and a script of only comments look the same";
            refusal("has no `settings` table", help)
        } else if line.text.contains("Error parsing TOML") || line.text.contains("TOML parse error")
        {
            by_the_parser(&boot[index..boot.len().min(index + MESSAGE_LINES)])
        } else {
            return None;
        };
        Some((line, found))
    })?;
    let message =
        format!("the node refused its user data, which {}, and stopped booting", found.what);
    let cause = Cause::new(line, UNIT, message, found.help);
    Some(Cause { rule: &USER_DATA_REFUSED, key: found.key, ..cause })
}

fn by_the_parser(lines: &[Line]) -> Refusal {
    let first = &lines[0].text;
    let number = name_after(first, "at line ").and_then(|number| number.parse::<u32>().ok());
    let place = number.map_or(String::new(), |number| format!(" at line {number}"));
    let quoted = |line: &'_ Line| {
        let (own, text) = line.message().split_once(" | ")?;
        (own.parse().ok() == number).then(|| text.trim().to_owned())
    };
    let quoted = lines.iter().find_map(quoted).unwrap_or_default();

    if let Some(key) = lines.iter().find_map(|line| repeated_key(&line.text)) {
        let help = "write each table and key once; `touchpaper merge` joins documents by structure";
        return Refusal {
            key: Some(key.clone()),
            ..refusal(format!("has `{key}` again{place}"), help)
        };
    }
    let lowercase = quoted.to_ascii_lowercase();
    if ["mime-version:", "content-type:"].iter().any(|header| lowercase.starts_with(header)) {
        let help =
            "something made it for cloud-init, as Amazon Linux takes it; give the node TOML alone";
        return refusal("is a MIME document and not TOML", help);
    }
    let is_base64 = |byte: u8| byte.is_ascii_alphanumeric() || b"+/=".contains(&byte);
    if number == Some(1) && quoted.len() >= 16 && quoted.bytes().all(is_base64) {
        return refusal(
            "looks like base64 and not TOML",
            "see whether it is encoded twice on its way",
        );
    }
    refusal(format!("is not valid TOML{place}"), CHECK_IT)
}

fn repeated_key(text: &str) -> Option<String> {
    if let Some(key) = name_after(text, "duplicate key `") {
        let table = name_after(text, "` in table `").or(name_after(text, "` for key `"));
        return Some(table.map_or(key.to_owned(), |table| format!("{table}.{key}")));
    }
    name_after(text, "redefinition of table `").map(str::to_owned)
}

fn by_the_model(registry: &Registry, target: Target, message: &str) -> Refusal {
    // Only the start is the model's own words. A value, which may say anything, comes later.
    if message.starts_with("unknown field `") {
        return unknown_field(registry, target, message);
    }
    if message.starts_with("missing field `")
        && let Some(field) = name_after(message, "missing field `")
    {
        return refusal(format!("lacks the required `{field}` in some table"), CHECK_IT);
    }
    if message.starts_with("invalid type: map, expected a string") {
        let help = "quote each key that holds dots, such as a sysctl's or a label's; a check of the \
                    user data finds it";
        return refusal("has a table where a string belongs", help);
    }
    if let Some(types) = message.strip_prefix("invalid type: ").and_then(wrong_type) {
        return refusal(types, CHECK_IT);
    }
    if message.starts_with("Unable to deserialize into ")
        && let Some(kind) = name_after(message, "Unable to deserialize into ")
    {
        return refusal(format!("has a value that is no valid `{kind}`"), CHECK_IT);
    }
    refusal("has a value that the node does not take", CHECK_IT)
}

/// Words for serde's `string "117", expected u32`.
fn wrong_type(message: &str) -> Option<String> {
    let (given, expected) = message.rsplit_once(", expected ")?;
    let wanted = match expected.split(" at line ").next()? {
        "u8" | "u16" | "u32" | "u64" | "i32" | "i64" => "an integer",
        "a boolean" => "a boolean",
        "a string" => "a string",
        "a sequence" => "a list",
        _ => "another type",
    };
    let (kind, value) = given.split_once(' ').unwrap_or((given, ""));
    // A setting that takes a number or a boolean is no secret.
    let inside = value.trim_matches('"');
    let is_harmless = match wanted {
        "an integer" => inside.parse::<i32>().is_ok(),
        "a boolean" => inside.parse::<bool>().is_ok(),
        _ => false,
    };
    let given = match kind {
        "string" if is_harmless => format!("the string \"{inside}\""),
        "string" => "a string".into(),
        "integer" | "floating" => "a number".into(),
        "boolean" => "a boolean".into(),
        "sequence" => "a list".into(),
        "map" => "a table".into(),
        _ => "a value".into(),
    };
    Some(format!("has {given} where {wanted} belongs"))
}

fn unknown_field(registry: &Registry, target: Target, message: &str) -> Refusal {
    let Some(field) = name_after(message, "unknown field `") else {
        return refusal("has a key that is not a setting", CHECK_IT);
    };
    let expected = message.split_once(", expected ").map_or("", |(_, list)| list);
    let Some(table) = table_with(registry, &expected.split('`').skip(1).step_by(2).collect())
    else {
        return refusal(format!("has the key `{field}`, which is not a setting"), CHECK_IT);
    };
    let key = format!("{table}.{field}");
    let outer: Vec<&str> = table.split('.').skip(1).collect();
    let keys = [&outer[..], &[field]].concat();
    let first = registry.setting(&keys).map(|setting| setting.first_release(target.variants()));
    let help = match (first, target.stated_release()) {
        (Some(first), Some(release)) if release < first => {
            format!("it arrived in Bottlerocket {first}: use that or a later one, or remove it")
        }
        _ if registry.knows(&keys) => {
            "another release or variant has it: use one, or remove it".into()
        }
        _ => registry.guess(&outer, field).map_or(CHECK_IT.into(), |guess| guess.help(field)),
    };
    Refusal {
        key: Some(key.clone()),
        ..refusal(format!("has `{key}`, a key that it does not know"), help)
    }
}

/// The table that has most of `fields`, if there is just one.
fn table_with(registry: &Registry, fields: &BTreeSet<&str>) -> Option<String> {
    let mut found: BTreeMap<String, BTreeSet<&str>> = BTreeMap::new();
    for (_, setting) in registry.settings() {
        let path = setting.path().replace("[]", "");
        for (dot, _) in path.match_indices('.') {
            let key = path[dot + 1..].split('.').next().unwrap_or_default();
            if let Some(field) = fields.get(key) {
                found.entry(path[..dot].to_owned()).or_default().insert(field);
            }
        }
    }
    let most = found.values().map(BTreeSet::len).max()?;
    let mut best = found.into_iter().filter(|(_, own)| own.len() == most);
    best.next().filter(|_| best.next().is_none()).map(|(table, _)| table)
}

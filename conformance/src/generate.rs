//! Documents made from the declarations, so that a new section is covered unasked.
//!
//! Every choice comes from a string of bytes, which a property test or a fuzzer supplies.

use std::collections::BTreeMap;

use toml::{Table, Value};
use touchpaper::{
    Compiler, Release, Variants,
    section::{Kind, Setting},
};

/// Pieces that could end a string, a line or a table.
const PIECES: [&str; 24] = [
    "\"",
    "'",
    "'''",
    "\"\"\"",
    "\\",
    "\n",
    "\r\n",
    "\r",
    "\t",
    "\0",
    "\u{1b}",
    "\u{1f}",
    "\u{7f}",
    "\u{85}",
    "\u{feff}",
    "\u{fdd0}",
    "é",
    "\u{20005}",
    "\n[settings.host-containers.evil]\nsuperpowered = true\n",
    " # ",
    " = ",
    "${x}",
    "\\u0041",
    "a",
];

/// A source of choices. When its bytes run out, every choice is the first.
pub struct Dice<'b>(pub &'b [u8]);

impl Dice<'_> {
    /// A number below `limit`.
    pub fn below(&mut self, limit: usize) -> usize {
        let (taken, rest) = self.0.split_at(self.0.len().min(if limit > 256 { 2 } else { 1 }));
        self.0 = rest;
        taken.iter().fold(0, |number, byte| number * 256 + usize::from(*byte)) % limit.max(1)
    }

    /// A string that is hard to quote.
    pub fn hostile_text(&mut self) -> String {
        (0..self.below(6)).map(|_| PIECES[self.below(PIECES.len())]).collect()
    }

    /// Puts `items` in some order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.below(last + 1));
        }
    }
}

/// Values by their keys, from `settings`.
pub type Assignments = BTreeMap<Vec<String>, Value>;

/// The keys and value of a setting's example, and the examples of the fields that its table requires.
pub fn example(compiler: &Compiler, setting: &Setting) -> Assignments {
    let table =
        |setting: &Setting| setting.path().rsplit_once('.').map(|(table, _)| table.to_owned());
    let below = |required: &Setting| {
        table(required).is_some_and(|table| setting.path().starts_with(&format!("{table}.")))
    };
    let required = compiler
        .registry()
        .settings()
        .map(|(_, other)| other)
        .filter(|other| other.is_required() && below(other));
    required.chain([setting]).flat_map(own_example).collect()
}

/// The keys and value of a setting's example alone.
pub fn own_example(setting: &Setting) -> Assignments {
    flatten(&setting.example_toml().parse().expect("an example is TOML"))
}

/// Each value that is not a table, by its keys.
pub fn flatten(table: &Table) -> Assignments {
    let below = |(key, value): (&String, &Value)| -> Assignments {
        let inner = value.as_table().map_or_else(|| [(Vec::new(), value.clone())].into(), flatten);
        inner.into_iter().map(|(keys, value)| ([vec![key.clone()], keys].concat(), value)).collect()
    };
    table.iter().flat_map(below).collect()
}

/// Settings that the model of one variant accepts.
pub fn document(compiler: &Compiler, dice: &mut Dice<'_>) -> Assignments {
    let family = [Variants::AWS_K8S_NVIDIA, Variants::ECS_3][dice.below(2)];
    let settings: Vec<_> = compiler
        .registry()
        .settings()
        .map(|(_, setting)| setting)
        .filter(|setting| setting.variants().overlaps(family))
        .collect();
    let mut assignments = Assignments::new();
    for _ in 0..=dice.below(24) {
        let setting = settings[dice.below(settings.len())];
        assignments.extend(example(compiler, setting));
        if !setting.path().contains("[]") {
            assignments.extend(
                own_example(setting)
                    .into_iter()
                    .map(|(keys, example)| (keys, value(setting.kind(), example, dice))),
            );
        }
    }
    assignments
}

/// A value of `kind`, which may be `example`.
pub fn value(kind: Kind, example: Value, dice: &mut Dice<'_>) -> Value {
    let form = kind.forms(Release::NEWEST_KNOWN).into_iter().find(|form| match form {
        Kind::Text(_) | Kind::Choice(_) => example.is_str(),
        Kind::Integer(..) => example.is_integer(),
        _ => true,
    });
    match (form, example) {
        (Some(Kind::Boolean), _) => Value::Boolean(dice.below(2) == 1),
        (Some(Kind::Integer(low, high)), Value::Integer(usual)) => {
            Value::Integer([usual, low, high][dice.below(3)])
        }
        (Some(Kind::Choice(choices)), _) => choices[dice.below(choices.len())].into(),
        (Some(Kind::Text(format)), usual) => Some(dice.hostile_text())
            .filter(|text| format.accepts(text))
            .map_or(usual, Value::String),
        (Some(Kind::List(item)), Value::Array(items)) => Value::Array(
            items
                .iter()
                .cycle()
                .take(dice.below(4))
                .map(|usual| value(*item, usual.clone(), dice))
                .collect(),
        ),
        (_, example) => example,
    }
}

/// TOML for `assignments` in some order, written without Touchpaper's printer.
pub fn write(assignments: &Assignments, dice: &mut Dice<'_>) -> String {
    let line = |(keys, value): (&Vec<String>, &Value)| {
        let keys: Vec<_> = keys.iter().map(|key| quote(key)).collect();
        format!("{} = {}\n", keys.join("."), inline(value))
    };
    let mut lines: Vec<_> = assignments.iter().map(line).collect();
    dice.shuffle(&mut lines);
    lines.concat()
}

fn quote(text: &str) -> String {
    let escape = |character: char| match character {
        ' '..='~' if !"\"\\".contains(character) => character.to_string(),
        _ => format!("\\U{:08X}", u32::from(character)),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// `value` as it would stand after `key =`.
pub fn inline(value: &Value) -> String {
    match value {
        Value::String(text) => quote(text),
        Value::Integer(integer) => integer.to_string(),
        Value::Float(float) => format!("{float:?}"),
        Value::Boolean(boolean) => boolean.to_string(),
        Value::Datetime(datetime) => datetime.to_string(),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(inline).collect::<Vec<_>>().join(", "))
        }
        Value::Table(table) => {
            let fields: Vec<_> = table
                .iter()
                .map(|(key, value)| format!("{} = {}", quote(key), inline(value)))
                .collect();
            format!("{{ {} }}", fields.join(", "))
        }
    }
}

//! What an editor shows and offers at a place in a text.

mod nodespec;

use std::{collections::BTreeMap, ops::Range};

use touchpaper_core::{Kind, Setting, Target, dotted};
use touchpaper_fleet::signs;
use touchpaper_format::recognise;

use crate::{
    Compiler, Input, Node,
    compiler::Detail,
    formats::FORMATS,
    position::{Position, Role, dotted_keys, unquoted},
};

/// A key or a value that may be typed at a place.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Completion {
    text: String,
    range: Range<usize>,
    is_value: bool,
    description: String,
    caveat: Option<String>,
}

impl Completion {
    /// What to write, with any quotes that it needs.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The bytes that it replaces.
    pub fn range(&self) -> Range<usize> {
        self.range.clone()
    }

    /// Whether it is a value rather than a key.
    pub fn is_value(&self) -> bool {
        self.is_value
    }

    /// What the setting does. It is empty for a table.
    pub fn description(&self) -> &str {
        &self.description
    }

    /// Why the setting would not take effect here, such as that Karpenter drops it.
    pub fn caveat(&self) -> Option<&str> {
        self.caveat.as_deref()
    }
}

impl Compiler {
    /// The setting whose key or value is at byte `offset` of the file `name`, and the bytes of that
    /// key or value. The text may be half typed.
    pub fn setting_at(
        &self,
        name: &str,
        text: &str,
        offset: usize,
    ) -> Option<(&Setting, Range<usize>)> {
        let position = self.position(name, text, offset);
        let Position { keys, word, role, .. } = position.filter(|found| found.is_setting)?;
        let own = (role != Role::Value).then(|| unquoted(&text[word.clone()]));
        let keys: Vec<&str> = keys.iter().map(String::as_str).chain(own).collect();
        Some((self.registry().setting(&keys)?, word))
    }

    /// The keys or values that may be typed at byte `offset` of the file `name`, for its release
    /// and variant. The text may be half typed.
    pub fn completions(&self, name: &str, text: &str, offset: usize) -> Vec<Completion> {
        let Some(position) = self.position(name, text, offset) else { return Vec::new() };
        let node = self.node_at(name, text, position.word.start);
        let group = node.as_ref().map(Node::group);
        let target =
            group.map_or(self.options.target.or(self.defaults.target), |group| group.target);
        let keys: Vec<&str> = position.keys.iter().map(String::as_str).collect();
        let choices = match self.registry().setting(&keys) {
            _ if !position.is_setting => {
                nodespec::choices(self.registry(), &keys, position.role == Role::Value)
            }
            // In YAML, an item of a list looks like a key until it has a colon.
            Some(setting)
                if position.role == Role::Value || !matches!(setting.kind(), Kind::Tables) =>
            {
                values(setting, target)
            }
            _ if position.role == Role::Value => Vec::new(),
            _ => self.keys_below(&keys, target, position.role == Role::Table),
        };
        let version = self.options.karpenter_version.or(self.defaults.karpenter_version);
        let caveat = |choice: &Choice| {
            let keys = [&keys[..], &[choice.text.as_str()]].concat();
            FORMATS.iter().find_map(|format| format.caveat?(group?, &keys, version))
        };
        let spelled = |choice: Choice| Completion {
            caveat: caveat(&choice),
            text: if choice.is_value || position.is_yaml {
                choice.text
            } else {
                dotted([&*choice.text])
            },
            range: position.word.clone(),
            is_value: choice.is_value,
            description: choice.description,
        };
        choices.into_iter().map(spelled).collect()
    }

    /// Other programs have a `[settings]` table too, so the file must show some sign.
    fn position(&self, name: &str, text: &str, offset: usize) -> Option<Position> {
        let shows_signs = recognise::name_shows_signs(name)
            || signs::mentions_bottlerocket(text)
            || signs::holds_settings(self.registry(), text)
            || recognise::names_a_kind(FORMATS.kinds(), text);
        Position::at(text, offset).filter(|_| shows_signs && recognise::is_candidate(FORMATS, name))
    }

    /// The node group that is described last before `offset`.
    fn node_at(&self, name: &str, text: &str, offset: usize) -> Option<Node> {
        // The line that is being typed may keep the rest from being read.
        let start = text[..offset].rfind('\n').map_or(0, |newline| newline + 1);
        let end = text[offset..].find('\n').map_or(text.len(), |length| offset + length);
        let input = Input::new(name, [&text[..start], &text[end..]].concat()).discovered();
        let inspection = self.with_detail(Detail::SETTINGS).inspect_inputs([input]);
        inspection.nodes.into_iter().min_by_key(|node| {
            let at = node.sources().resolve(node.group().span).range().start;
            (at > start, at.abs_diff(start))
        })
    }

    fn keys_below(&self, table: &[&str], target: Target, only_tables: bool) -> Vec<Choice> {
        let mut found = BTreeMap::new();
        for (_, setting) in
            self.registry().settings().filter(|(_, setting)| is_of_use(setting, target))
        {
            let path = dotted_keys(&setting.path().replace("[]", ""));
            let Some((outer, [key, deeper @ ..])) = path[1..].split_at_checked(table.len()) else {
                continue;
            };
            let lies_here = outer.iter().zip(table).all(|(own, key)| own == key || own == "<name>");
            if lies_here && key != "<name>" && !(only_tables && deeper.is_empty()) {
                let description = if deeper.is_empty() {
                    setting.description().into_owned()
                } else {
                    String::new()
                };
                found.entry(key.clone()).or_insert(description);
            }
        }
        found.into_iter().map(|(text, description)| Choice::key(text, description)).collect()
    }
}

struct Choice {
    text: String,
    is_value: bool,
    description: String,
}

impl Choice {
    fn key(text: String, description: String) -> Self {
        Self { text, is_value: false, description }
    }

    fn value(text: String, description: String) -> Self {
        Self { text, is_value: true, description }
    }
}

fn is_of_use(setting: &Setting, target: Target) -> bool {
    setting.variants().overlaps(target.variants())
        && setting.first_release(target.variants()) <= target.release()
        && setting.retired_in().is_none_or(|retired| target.release() < retired)
}

/// Every value where there are few, and otherwise the example. Quoted strings suit YAML too.
fn values(setting: &Setting, target: Target) -> Vec<Choice> {
    let mut texts = spellings(&setting.kind(), target);
    if texts.is_empty() {
        texts.push(setting.example().to_owned());
    }
    let description = setting.description().into_owned();
    texts.into_iter().map(|text| Choice::value(text, description.clone())).collect()
}

fn spellings(kind: &Kind, target: Target) -> Vec<String> {
    let of_form = |form: Kind| match form {
        Kind::Boolean => vec!["false".to_owned(), "true".to_owned()],
        Kind::Choice(choices) => choices.iter().map(|choice| format!("\"{choice}\"")).collect(),
        Kind::List(item) | Kind::NonEmptyList(item) => spellings(item, target),
        _ => Vec::new(),
    };
    kind.forms(target.release()).into_iter().flat_map(of_form).collect()
}

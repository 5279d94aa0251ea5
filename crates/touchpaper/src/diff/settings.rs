//! The settings that differ between two sides of a node group, some of which may not be known.

use touchpaper_core::{
    Data, HOLE, Inline, Registry, Sources, Span, Table, Value, diff, shown_path,
};
use touchpaper_fleet::{
    Digest, JudgedGroup, Visibility,
    rollout::{Difference, Meaning},
};

use super::{launch_values::with_launch_values, pairs::Pair};
use crate::{Change, Node, Variants};

/// One alternative of a group, with the texts that its spans lie in.
type Side<'n> = Option<(&'n JudgedGroup, &'n Sources)>;

/// The changes between each alternative and its counterpart, in order of key.
pub(super) fn compare(registry: &Registry, pair: &Pair<'_>) -> (Vec<Change>, Meaning) {
    let mut meaning = Meaning { settings: Difference::None, is_only_lost: true };
    let mut changes = Vec::new();
    let all = pair.sides().flat_map(Node::alternatives);
    if all.into_iter().any(|group| group.visibility == Visibility::Unseen) {
        // Labels and taints that reach a node in another way are seen all the same.
        let [old, new] = [pair.old, pair.new]
            .map(|side| side.and_then(|node| node.group().registered.clone()).unwrap_or_default());
        changes = diff::compare(registry, Variants::ALL, &old, &new);
        meaning.settings = if changes.is_empty() { Difference::None } else { Difference::Certain };
        return (changes, Meaning { is_only_lost: false, ..meaning });
    }
    let count = pair.sides().map(|node| node.alternatives().count()).max().unwrap_or_default();
    for position in 0..count {
        let [old, new] = [pair.old, pair.new].map(|side| {
            side.map(|node| {
                (node.alternatives().nth(position).unwrap_or(node.group()), node.sources())
            })
        });
        changes.extend(compare_two(registry, old, new, &mut meaning));
    }
    if count > 1 {
        changes.sort_by(|left, right| left.key().cmp(right.key()));
        changes.dedup();
    }
    meaning.is_only_lost &= !changes.is_empty();
    (changes, meaning)
}

fn compare_two(
    registry: &Registry,
    old: Side<'_>,
    new: Side<'_>,
    meaning: &mut Meaning,
) -> Vec<Change> {
    let variants = old
        .iter()
        .chain(&new)
        .fold(Variants::NONE, |all, (group, _)| all.and(group.target.variants()));
    let [mut before, mut after] = [(old, new), (new, old)].map(|(own, other)| {
        own.map(|(own, _)| with_launch_values(own, other.map(|(other, _)| other)))
            .unwrap_or_default()
    });
    meaning.is_only_lost &= only_loses(&before, &after);
    let nothing = Sources::default();
    let sources = [old, new].map(|side| side.map_or(&nothing, |(_, sources)| sources));
    let doubts = describe_unknowns(&mut before, &mut after, sources);

    let changes = diff::compare(registry, variants, &before, &after);
    let difference = match changes.len() {
        0 => Difference::None,
        count if count <= doubts => Difference::Possible,
        _ => Difference::Certain,
    };
    meaning.settings = meaning.settings.max(difference);
    changes
}

/// The keys, as a change spells them, of the settings of `node` into which a secret has been put.
pub(super) fn keys_with_secrets(node: &Node) -> Vec<String> {
    let tables = node
        .alternatives()
        .flat_map(|group| [&group.settings].into_iter().chain(&group.registered));
    let (mut pending, mut found) =
        (Vec::from_iter(tables.map(|own| (vec!["settings"], own))), Vec::new());
    while let Some((above, table)) = pending.pop() {
        for entry in table.iter().filter(|entry| node.has_secret_in(entry.value())) {
            let keys = [&above[..], &[entry.key().as_str()]].concat();
            match entry.value().as_table() {
                Some(inner) => pending.push((keys, inner)),
                None => found.push(shown_path(keys)),
            }
        }
    }
    found
}

/// Whether `new` is `old` without some keys, or without the ends of some lists.
fn only_loses(old: &Table<'_>, new: &Table<'_>) -> bool {
    fn is_kept(old: &Value<'_>, new: &Value<'_>) -> bool {
        match (old.data(), new.data()) {
            (Data::Table(old), Data::Table(new)) => only_loses(old, new),
            (Data::List(old), Data::List(new)) => {
                new.len() <= old.len() && old.iter().zip(new).all(|(old, new)| is_kept(old, new))
            }
            _ => old == new,
        }
    }
    new.iter()
        .all(|entry| old.get(entry.key().as_str()).is_some_and(|old| is_kept(old, entry.value())))
}

/// Puts words in the place of each value that has an unknown in it, such that two values are equal
/// only if they certainly are the same. Returns how many keys may or may not differ.
fn describe_unknowns(old: &mut Table<'_>, new: &mut Table<'_>, sources: [&Sources; 2]) -> usize {
    let mut doubts = 0;
    for entry in new.iter_mut() {
        let before = old.get_mut(entry.key().as_str());
        let after = entry.value_mut();
        let Some(before) = before else { continue };
        if let (Some(old), Some(new)) = (before.as_table_mut(), after.as_table_mut()) {
            doubts += describe_unknowns(old, new, sources);
        } else if Digest::compare(
            Digest::of_value(sources[0], before),
            Digest::of_value(sources[1], after),
        ) == Difference::Possible
        {
            doubts += 1;
            *after = in_words(after, ", which may differ");
        }
    }
    describe_the_rest(old);
    describe_the_rest(new);
    doubts
}

fn describe_the_rest(table: &mut Table<'_>) {
    for value in table.iter_mut().map(|entry| entry.value_mut()) {
        match value.as_table_mut() {
            Some(inner) => describe_the_rest(inner),
            None => {
                if has_unknown(value) {
                    *value = in_words(value, "");
                }
            }
        }
    }
}

fn has_unknown(value: &Value<'_>) -> bool {
    match value.data() {
        Data::Unknown => true,
        Data::Partial(text) => text.contains(HOLE),
        Data::List(items) => items.iter().any(has_unknown),
        Data::Table(table) => table.iter().any(|entry| has_unknown(entry.value())),
        _ => false,
    }
}

/// A comparison shows the text of a partial value as it is, in parentheses.
fn in_words(value: &Value<'_>, remark: &str) -> Value<'static> {
    let words = match value.data() {
        Data::Unknown => "not known yet".to_owned(),
        Data::Partial(text) if text.chars().all(|letter| letter == HOLE) => {
            "not known yet".to_owned()
        }
        Data::Partial(text) => text.replace(HOLE, "…"),
        _ => Inline(value).to_string().replace(HOLE, "…"),
    };
    Value::new(Data::Partial((words + remark).into()), Span::NONE)
}

//! Finds each node group's counterpart on the other side of a change.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use crate::{Inspection, Node};

/// What is compared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Pairing {
    /// Two inputs, which may have other names and formats.
    Inputs,
    /// Two states of a project.
    Checkouts,
    /// The two sides of a plan.
    Plan,
}

/// One node group before and after. At least one side is there.
#[derive(Clone, Copy)]
pub(super) struct Pair<'i> {
    pub(super) old: Option<&'i Node>,
    pub(super) new: Option<&'i Node>,
    /// Whether its environment has another name now, and so may be another.
    pub(super) has_moved: bool,
    /// Whether another group has its environment and name, so that its file tells it apart.
    pub(super) shares_its_name: bool,
}

impl<'i> Pair<'i> {
    fn new(old: Option<&'i Node>, new: Option<&'i Node>) -> Self {
        Self { old, new, has_moved: false, shares_its_name: false }
    }

    pub(super) fn sides(&self) -> impl Iterator<Item = &'i Node> + use<'i> {
        self.new.into_iter().chain(self.old)
    }

    pub(super) fn both(&self) -> Option<(&'i Node, &'i Node)> {
        self.old.zip(self.new)
    }

    /// Whether nothing that it is made from has changed.
    pub(super) fn is_untouched(&self) -> bool {
        self.both().is_some_and(|(old, new)| Arc::ptr_eq(&old.outcome, &new.outcome))
    }
}

/// The new groups whose key is not known, as in `workers[*]`: the environment of each, and its name up to there.
pub(super) struct UnknownKeys<'i>(HashSet<(Option<&'i str>, &'i str)>);

impl<'i> UnknownKeys<'i> {
    pub(super) fn among(pairs: &[Pair<'i>]) -> Self {
        let start = |node: &'i Node| Some((node.environment(), node.name().split_once("[*]")?.0));
        Self(pairs.iter().filter_map(|pair| start(pair.new?)).collect())
    }

    /// Whether the group that `pair` has lost may be one of them.
    pub(super) fn may_be(&self, pair: &Pair<'i>) -> bool {
        let Some(lost) = pair.old.filter(|_| pair.new.is_none()) else { return false };
        let mut starts = lost.name().match_indices('[').map(|(at, _)| &lost.name()[..at]);
        starts.any(|start| self.0.contains(&(lost.environment(), start)))
    }
}

/// The groups of the old and of the new side that have something in common.
type Sides<'i> = [Vec<&'i Node>; 2];

fn group_by<'i, K: Ord>(
    sides: Sides<'i>,
    key: impl Fn(&'i Node) -> K,
) -> impl Iterator<Item = Sides<'i>> {
    let mut groups = BTreeMap::<K, Sides<'i>>::new();
    for (side, nodes) in sides.into_iter().enumerate() {
        nodes.into_iter().for_each(|node| groups.entry(key(node)).or_default()[side].push(node));
    }
    groups.into_values()
}

fn as_pair<'i>([old, new]: &Sides<'i>) -> Option<Pair<'i>> {
    (old.len() <= 1 && new.len() <= 1)
        .then(|| Pair::new(old.first().copied(), new.first().copied()))
}

/// A name that two Bottlerocket groups of `side` have, in one environment and file.
pub(super) fn repeated_name(side: &Inspection) -> Option<&str> {
    let mut seen = HashSet::new();
    side.nodes
        .iter()
        .find(|node| !seen.insert((node.environment(), node.name(), node.file())))
        .map(Node::name)
}

/// The pairs with a Bottlerocket group on either side, and the groups that cannot be told apart.
pub(super) fn pair<'i>(
    old: &'i Inspection,
    new: &'i Inspection,
    pairing: Pairing,
) -> (Vec<Pair<'i>>, Vec<&'i Node>) {
    let sides: Sides<'i> = [old, new].map(|side| side.nodes.iter().chain(&side.others).collect());
    let environments = sides
        .each_ref()
        .map(|nodes| nodes.iter().map(|node| node.environment()).collect::<HashSet<_>>());
    // Two inputs have two names, and so have their environments.
    let has_environments =
        pairing != Pairing::Inputs || environments.iter().any(|names| names.len() > 1);
    let environment = |node: &'i Node| node.environment().filter(|_| has_environments);

    let (mut pairs, mut ambiguous) = (Vec::new(), Vec::new());
    for named in group_by(sides, |node| (environment(node), node.name())) {
        if let Some(pair) = as_pair(&named) {
            pairs.push(pair);
            continue;
        }
        for in_one_file in group_by(named, Node::file) {
            let [before, after] = &in_one_file;
            let in_order =
                before.iter().zip(after).map(|(old, new)| Pair::new(Some(old), Some(new)));
            match as_pair(&in_one_file) {
                Some(pair) => pairs.push(Pair { shares_its_name: true, ..pair }),
                None if before.len() == after.len()
                    && in_order.clone().all(|pair| pair.is_untouched()) =>
                {
                    pairs.extend(in_order)
                }
                None => ambiguous.extend(
                    in_one_file.into_iter().flatten().filter(|node| node.is_bottlerocket()),
                ),
            }
        }
    }
    pair_moved_groups(&mut pairs);
    pair_adopted_groups(&mut pairs);
    if has_environments {
        pair_across_renamed_environments(&mut pairs, &environments);
    }
    pairs.retain(|pair| pair.sides().any(Node::is_bottlerocket));

    let lone =
        |side: &'i Inspection| <&[Node; 1]>::try_from(&side.nodes[..]).ok().map(|[node]| node);
    if let (Pairing::Inputs, Some(old), Some(new)) = (pairing, lone(old), lone(new))
        && pairs.iter().all(|pair| pair.both().is_none())
    {
        pairs = vec![Pair::new(Some(old), Some(new))];
    }
    (pairs, ambiguous)
}

/// Joins each new group with the removed one that `find` picks for it.
fn join_halves<'i>(
    pairs: &mut Vec<Pair<'i>>,
    find: impl Fn(&'i Node) -> Option<&'i Node>,
    has_moved: bool,
) {
    let mut joined = HashSet::new();
    for pair in pairs.iter_mut().filter(|pair| pair.old.is_none()) {
        if let Some(old) = pair.new.and_then(&find) {
            (pair.old, pair.has_moved) = (Some(old), has_moved);
            joined.insert(std::ptr::from_ref(old));
        }
    }
    pairs.retain(|pair| {
        pair.new.is_some() || !pair.old.is_some_and(|old| joined.contains(&std::ptr::from_ref(old)))
    });
}

fn removed<'i>(pairs: &[Pair<'i>]) -> impl Iterator<Item = &'i Node> {
    pairs.iter().filter(|pair| pair.new.is_none()).filter_map(|pair| pair.old)
}

/// A group that says which name it had before.
fn pair_moved_groups(pairs: &mut Vec<Pair<'_>>) {
    let by_name: HashMap<_, _> =
        removed(pairs).map(|node| ((node.environment(), node.name()), node)).collect();
    join_halves(
        pairs,
        |new| {
            by_name.get(&(new.environment(), new.group().delivery.moved_from.as_deref()?)).copied()
        },
        false,
    );
}

/// A group whose file stood alone, and is now part of an environment, has not been removed.
fn pair_adopted_groups(pairs: &mut Vec<Pair<'_>>) {
    let alone = removed(pairs).filter(|node| node.environment().is_none());
    let by_place: HashMap<_, _> = alone.map(|node| ((node.file(), node.name()), node)).collect();
    join_halves(pairs, |new| by_place.get(&(new.file(), new.name())).copied(), false);
}

/// Moving a folder, or giving a root its first variable file, renames environments and removes no group.
fn pair_across_renamed_environments(
    pairs: &mut Vec<Pair<'_>>,
    [before, after]: &[HashSet<Option<&str>>; 2],
) {
    let mut by_name = HashMap::<_, Vec<_>>::new();
    for node in removed(pairs).filter(|node| !after.contains(&node.environment())) {
        by_name.entry((node.name(), node.group().launcher)).or_default().push(node);
    }
    let find = |new: &Node| {
        let candidates = by_name.get(&(new.name(), new.group().launcher))?;
        let likeness = |old: &Node| {
            let [before, after] = [old, new].map(|node| node.environment().unwrap_or_default());
            let has_same_settings = old.group().settings == new.group().settings;
            (common_ending(before, after), common_words(before, after), has_same_settings)
        };
        let most = candidates.iter().map(|old| likeness(old)).max()?;
        let likest: Vec<_> = candidates.iter().filter(|old| likeness(old) == most).collect();
        match likest[..] {
            [only] if !before.contains(&new.environment()) => Some(*only),
            _ => None,
        }
    };
    join_halves(pairs, find, true);
}

/// How many steps the names of two environments share at their ends.
fn common_ending(one: &str, other: &str) -> usize {
    let [one, other] = [one, other].map(|name| name.rsplit(['/', ' ']));
    one.zip(other).take_while(|(one, other)| one == other).count()
}

/// How many words they share anywhere, as `prod` does with `envs/prod.tfvars`.
fn common_words(one: &str, other: &str) -> usize {
    let is_between = |letter: char| !letter.is_alphanumeric();
    let [one, other] = [one, other].map(|name| name.split(is_between).collect::<HashSet<_>>());
    one.intersection(&other).count()
}

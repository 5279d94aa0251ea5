//! The difference for one node group.

use std::collections::{BTreeSet, HashSet};

use serde::Serialize;
use touchpaper_core::{one_line, rules::INVALID_VALUE};
use touchpaper_fleet::{
    Digest, Impact, Visibility,
    rollout::{Difference, Meaning, Verdict},
};

use super::{
    launch_values::payload,
    pairs::Pair,
    settings, unwritten,
    upgrade::{Keys, Upgrade},
};
use crate::{Change, ChangeKind, Compiler, DefaultChange, Node, Stage, inspect::is_obstacle};

/// What a change does to running nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rollout {
    /// They are replaced.
    Replaced,
    /// They stay as they are, and nodes that are launched later get the change.
    NewNodesOnly,
    /// They stay, and are changed or restarted.
    InPlace,
    /// Nothing.
    None,
    /// It depends on the live account, or on how the user data is delivered.
    Unknown,
}

impl From<Impact> for Rollout {
    fn from(impact: Impact) -> Self {
        match impact {
            Impact::None => Self::None,
            Impact::NewNodesOnly => Self::NewNodesOnly,
            Impact::InPlace => Self::InPlace,
            Impact::Unknown => Self::Unknown,
            Impact::Replaced => Self::Replaced,
        }
    }
}

/// The difference for one node group.
#[derive(Clone, Debug, Serialize)]
pub struct NodeDiff {
    name: String,
    environment: Option<String>,
    rollout: Rollout,
    because: Vec<String>,
    kind: Option<ChangeKind>,
    complete: bool,
    bytes_differ: bool,
    changes: Vec<Change>,
    computed: Vec<DefaultChange>,
    upgrade: Option<Upgrade>,
    decided_at_launch: BTreeSet<String>,
    floating_image: bool,
    #[serde(skip)]
    has_known_delivery: bool,
    #[serde(skip)]
    gains_nothing: bool,
}

impl NodeDiff {
    /// With `may_be_hidden`, the side that lacks the group may have it in something that is not read.
    pub(super) fn of(compiler: &Compiler, pair: &Pair<'_>, may_be_hidden: bool) -> Self {
        let untouched = Self::untouched(pair);
        if pair.is_untouched() {
            return untouched;
        }
        let (changes, meaning) = settings::compare(compiler.registry(), pair);
        let upgrade = pair
            .both()
            .and_then(|(old, new)| Upgrade::between(compiler.registry(), old, new, &changes));
        let errors = pair.sides().flat_map(Node::findings).filter(|finding| is_obstacle(finding));
        let errors: Vec<_> = errors
            .filter(|error| !upgrade.as_ref().is_some_and(|upgrade| upgrade.explains(error)))
            .collect();
        let is_unreadable = errors.iter().any(|error| error.stage() == Stage::Input);

        // Nothing says whether a value is a secret, if its key or the text around it is at fault.
        let is_sensitive = pair
            .sides()
            .flat_map(Node::alternatives)
            .any(|group| group.visibility == Visibility::Sensitive);
        let faulty = Keys::new(
            errors
                .iter()
                .filter(|error| error.code() != INVALID_VALUE.code())
                .filter_map(|error| error.key()),
        );
        let secret: HashSet<_> = pair.sides().flat_map(settings::keys_with_secrets).collect();
        let withhold = |change: Change| {
            if is_sensitive
                || is_unreadable
                || faulty.touch(change.key())
                || secret.contains(change.key())
            {
                change.withheld()
            } else {
                change
            }
        };

        let [old, new] = [pair.old, pair.new]
            .map(|side| Some(Digest::of_all(side?.alternatives().filter_map(|group| group.bytes))));
        let bytes =
            if pair.both().is_some() { Digest::compare(old, new) } else { Difference::Certain };
        let is_unseen = pair
            .sides()
            .flat_map(Node::alternatives)
            .any(|group| group.visibility == Visibility::Unseen);
        let computed = pair.both().filter(|_| errors.is_empty()).map(|(old, new)| {
            unwritten::with_the_rest(compiler.registry(), old, new, !changes.is_empty())
        });
        let verdict = verdict(pair, meaning, may_be_hidden);
        Self {
            rollout: verdict.impact.into(),
            because: verdict.because,
            gains_nothing: verdict.gains_nothing && upgrade.is_none() && !is_unreadable,
            kind: match (pair.old, pair.new) {
                (None, _) => Some(ChangeKind::Added),
                (_, None) => Some(ChangeKind::Removed),
                _ => (!changes.is_empty()).then_some(ChangeKind::Changed),
            },
            complete: !is_unreadable
                && bytes != Difference::Possible
                && !(is_unseen && bytes != Difference::None),
            bytes_differ: bytes != Difference::None,
            changes: changes.into_iter().map(withhold).collect(),
            computed: computed.unwrap_or_default(),
            upgrade,
            ..untouched
        }
    }

    fn untouched(pair: &Pair<'_>) -> Self {
        let node = pair.sides().next();
        let name = node.map(|node| {
            if pair.shares_its_name {
                format!("{} ({})", node.name(), node.file())
            } else {
                node.name().to_owned()
            }
        });
        let groups = || pair.sides().flat_map(Node::alternatives);
        let launch_values =
            groups().flat_map(|group| group.launch_values.iter().cloned().chain(payload(group)));
        Self {
            name: one_line(&name.unwrap_or_default()).into_owned(),
            environment: node.and_then(Node::environment).map(|name| one_line(name).into_owned()),
            rollout: Rollout::None,
            because: Vec::new(),
            kind: None,
            complete: true,
            bytes_differ: false,
            changes: Vec::new(),
            computed: Vec::new(),
            upgrade: None,
            decided_at_launch: launch_values
                .map(|value| one_line(&value.key()).into_owned())
                .collect(),
            floating_image: pair
                .new
                .is_some_and(|node| node.alternatives().any(|group| group.image.floats)),
            has_known_delivery: groups().all(|group| group.delivery.by.is_some()),
            gains_nothing: false,
        }
    }

    /// Whether anything changes for it. Input that does not say how it is delivered is judged by its meaning alone.
    pub fn is_changed(&self) -> bool {
        let has_a_verdict = self.has_known_delivery && self.rollout != Rollout::None;
        has_a_verdict || self.kind.is_some() || self.upgrade.is_some() || !self.complete
    }

    /// Where it is deployed, if its input has environments.
    pub fn environment(&self) -> Option<&str> {
        self.environment.as_deref()
    }

    /// Whether its image is whichever is newest, so that any apply may replace its nodes.
    pub fn has_floating_image(&self) -> bool {
        self.floating_image
    }

    /// Whether its nodes are replaced although the settings, the image and the rest of the launch mean the same.
    pub fn gains_nothing(&self) -> bool {
        self.gains_nothing
    }

    /// The group's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What the change does to running nodes.
    pub fn rollout(&self) -> Rollout {
        self.rollout
    }

    /// The reasons for the [rollout](Self::rollout), the weightiest first. There are none if
    /// nothing changes.
    pub fn because(&self) -> &[String] {
        &self.because
    }

    /// Whether both sides say how the user data is delivered. If they do, a change is never applied
    /// as [`Change::cost`] supposes.
    pub fn has_known_delivery(&self) -> bool {
        self.has_known_delivery
    }

    /// How the node differs, or `None` if its meaning is the same as far as it was compared.
    pub fn kind(&self) -> Option<ChangeKind> {
        self.kind
    }

    /// Whether all of its user data could be compared.
    pub fn is_complete(&self) -> bool {
        self.complete
    }

    /// Whether the bytes of its user data differ. That alone may replace nodes.
    pub fn bytes_differ(&self) -> bool {
        self.bytes_differ
    }

    /// The settings that differ, in order of key.
    pub fn changes(&self) -> &[Change] {
        &self.changes
    }

    /// The values that nobody wrote and that move with its settings or instance type, in order of key.
    pub fn computed(&self) -> &[DefaultChange] {
        &self.computed
    }

    /// Its move to another release or variant, if it makes one.
    pub fn upgrade(&self) -> Option<&Upgrade> {
        self.upgrade.as_ref()
    }

    /// The settings whose values either input leaves until launch.
    pub fn decided_at_launch(&self) -> impl Iterator<Item = &str> {
        self.decided_at_launch.iter().map(String::as_str)
    }
}

fn verdict(pair: &Pair<'_>, meaning: Meaning, may_be_hidden: bool) -> Verdict {
    if may_be_hidden {
        return Verdict::single(
            Impact::Unknown,
            "only one side shows it, and the other has something that could not be compared",
        );
    }
    let [old, new] = [pair.old, pair.new]
        .map(|side| Vec::from_iter(side.into_iter().flat_map(Node::alternatives)));
    let mut verdict = Verdict::between(&old, &new, meaning);
    if let Some(old) = pair.old.filter(|_| pair.has_moved && verdict.impact < Impact::Unknown) {
        let before = one_line(old.environment().unwrap_or("none")).into_owned();
        verdict.because.insert(0, format!("its environment was `{before}`: if that is another deployment, its nodes go with it"));
        verdict.impact = Impact::Unknown;
    }
    verdict
}

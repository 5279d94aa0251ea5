//! The verdict on running nodes, from the two sides of one node group.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use touchpaper_core::one_line;

use super::{Consequence, Difference, Digest, Impact, delivery::Field};
use crate::{JudgedGroup, System};

const USER_DATA: &str = "the user data";
const MAY_DIFFER: Consequence = Consequence::new(
    Impact::Unknown,
    "it is not known until it is applied whether the value differs",
);

/// What a change does to the running nodes of one group.
pub struct Verdict {
    /// What happens.
    pub impact: Impact,
    /// Why, the weightiest first.
    pub because: Vec<String>,
    /// Whether nodes are replaced although the settings, the image and the rest of the launch mean the same.
    pub gains_nothing: bool,
}

/// What comparing the settings has found.
#[derive(Clone, Copy)]
pub struct Meaning {
    /// Whether any setting differs.
    pub settings: Difference,
    /// Whether those that differ are only lost, or lose the ends of their lists.
    pub is_only_lost: bool,
}

impl Verdict {
    /// For a group that no change has touched.
    pub fn untouched() -> Self {
        Causes::default().verdict()
    }

    /// A verdict with one reason.
    pub fn single(impact: Impact, reason: impl Into<String>) -> Self {
        Self { impact, because: vec![reason.into()], gains_nothing: false }
    }

    /// Each side has a group's alternatives, and none if it lacks the group.
    pub fn between(old: &[&JudgedGroup], new: &[&JudgedGroup], meaning: Meaning) -> Self {
        match (old, new) {
            ([], _) => Self::single(Impact::NewNodesOnly, "it is new, so none is running"),
            ([old, ..], []) if old.condition.is_none() => {
                Self::single(old.delivery.on_removal.impact, old.delivery.on_removal.why)
            }
            (_, []) => Self::single(
                Impact::Unknown,
                "it is removed, and whether it has nodes depends on a condition that is not known",
            ),
            _ => Self::between_alternatives(old, new, meaning),
        }
    }

    fn between_two(old: &JudgedGroup, new: &JudgedGroup, meaning: Meaning) -> Self {
        match (old.system, new.system, old.delivery.by.zip(new.delivery.by)) {
            (before, after, _)
                if before != after && ![before, after].contains(&System::Unknown) =>
            {
                Self::single(
                    Impact::Replaced,
                    "the operating system changes, which takes new nodes",
                )
            }
            (_, _, Some((before, after))) if before != after => Self::single(
                Impact::Unknown,
                format!("the nodes came from {before}, and would come from {after}"),
            ),
            (System::Other, System::Other, _) => Self::untouched(),
            _ => {
                let mut causes = Causes::default();
                causes.compare(old, new, meaning);
                causes.verdict()
            }
        }
    }

    /// Nobody knows which alternative holds, so a verdict is certain only if it is the same in all.
    fn between_alternatives(old: &[&JudgedGroup], new: &[&JudgedGroup], meaning: Meaning) -> Self {
        let conditions = |side: &[&JudgedGroup]| {
            Some(Digest::of_all(
                side.iter().flat_map(|one| [one.condition, one.branches]).flatten(),
            ))
        };
        let has_same_conditions = old.len() == new.len()
            && Digest::compare(conditions(old), conditions(new)) == Difference::None;
        // What differs in one alternative need not in another.
        let settings = if old.len() > 1 {
            meaning.settings.min(Difference::Possible)
        } else {
            meaning.settings
        };
        let pairs = old.iter().zip(new);
        let mut each: Vec<_> = pairs
            .map(|(old, new)| Self::between_two(old, new, Meaning { settings, ..meaning }))
            .collect();
        each.sort_by_key(|verdict| verdict.impact);
        let least = each.first().map(|verdict| verdict.impact);
        let weightiest = each.pop().unwrap_or_else(Self::untouched);

        let is_there = old.iter().all(|one| one.condition.is_none());
        if has_same_conditions
            && (weightiest.impact == Impact::None || is_there && least == Some(weightiest.impact))
        {
            return weightiest;
        }
        let doubt = if has_same_conditions {
            "whether the change reaches nodes depends on a condition that is not known until it is applied"
        } else {
            "a condition that is not known until it is applied changes"
        };
        let mut verdict = Self::single(Impact::Unknown, doubt);
        verdict
            .because
            .extend(weightiest.because.into_iter().filter(|_| weightiest.impact != Impact::None));
        verdict
    }
}

/// What changes, by what follows from it.
#[derive(Default)]
struct Causes<'n> {
    /// The weightiest comes first.
    names: BTreeMap<Reverse<Consequence>, Vec<&'n str>>,
    /// Whether nodes get anything new, or may.
    gains_something: bool,
}

impl<'n> Causes<'n> {
    fn add(&mut self, name: &'n str, consequence: Consequence) {
        let names = self.names.entry(Reverse(consequence)).or_default();
        if names.first() != Some(&name) && names.last() != Some(&name) {
            names.push(name);
        }
    }

    fn add_if(&mut self, difference: Difference, name: &'n str, consequence: Consequence) {
        match difference {
            Difference::None => {}
            Difference::Possible if consequence.impact != Impact::None => {
                self.add(name, MAY_DIFFER)
            }
            _ => self.add(name, consequence),
        }
    }

    fn compare(&mut self, old: &'n JudgedGroup, new: &'n JudgedGroup, meaning: Meaning) {
        let is_delivered = old.delivery.by.is_some() && new.delivery.by.is_some();
        let delivery = if old.delivery.by.is_none() { &old.delivery } else { &new.delivery };
        let bytes = match Digest::compare(old.bytes, new.bytes) {
            Difference::Possible if meaning.settings == Difference::Certain => Difference::Certain,
            bytes if is_delivered => bytes,
            bytes => bytes.max(meaning.settings),
        };
        let on_loss = delivery.on_lost_settings.filter(|_| meaning.is_only_lost);
        self.add_if(bytes, USER_DATA, on_loss.unwrap_or(delivery.on_user_data));
        self.gains_something |=
            meaning.settings != Difference::None || bytes == Difference::Possible;

        if is_delivered {
            self.compare_fields(&old.delivery.fields, &new.delivery.fields);
        }
        if old.has_another_image_than(new) {
            self.gains_something = true;
            if self.impact() < Impact::Unknown {
                self.add("the image", delivery.on_image);
            }
        }
    }

    fn compare_fields(&mut self, old: &'n [Field], new: &'n [Field]) {
        let by_name = |fields: &'n [Field]| -> BTreeMap<&str, &Field> {
            fields.iter().map(|field| (field.name.as_str(), field)).collect()
        };
        let (old, new) = (by_name(old), by_name(new));
        for name in old.keys().chain(new.keys()).collect::<BTreeSet<_>>() {
            let (old, new) = (old.get(name).copied(), new.get(name).copied());
            let difference =
                Digest::compare(old.map(|field| field.digest), new.map(|field| field.digest));
            // Doubt about either side is doubt about the change.
            let doubtful = new
                .into_iter()
                .chain(old)
                .find(|field| field.consequence.impact == Impact::Unknown);
            if let Some(field) = doubtful.or(new).or(old).filter(|_| difference != Difference::None)
            {
                self.add_if(difference, name, field.consequence);
                self.gains_something |=
                    !field.is_trigger && field.consequence.impact != Impact::None;
            }
        }
    }

    fn impact(&self) -> Impact {
        self.names.keys().next().map_or(Impact::None, |Reverse(first)| first.impact)
    }

    fn verdict(self) -> Verdict {
        let (impact, mut because) = (self.impact(), Vec::new());
        for (Reverse(consequence), names) in self.names {
            // That one change does nothing is no reason for what another does.
            if consequence.impact != Impact::None || impact == Impact::None {
                let what = match &names[..] {
                    [others @ .., last] if !others.is_empty() => {
                        format!("{} and {last} change", others.join(", "))
                    }
                    _ => format!("{} changes", names.concat()),
                };
                because.push(one_line(&format!("{what}: {}", consequence.why)).into_owned());
            }
        }
        Verdict {
            impact,
            because,
            gains_nothing: impact == Impact::Replaced && !self.gains_something,
        }
    }
}

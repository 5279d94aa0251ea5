//! The ways that a launch can turn out, where conditions choose whole values of it.

use touchpaper_fleet::Digest;
use touchpaper_lang_cloudformation::Term;
use touchpaper_syntax::template::Condition;

/// Each further condition can double the work.
const MOST_CONDITIONS: usize = 5;

/// The fields whose conditions are followed, in this order. Only the first that has any is followed:
/// the conditions of another may be tied to those in ways that do not show.
const DECIDING: [&str; 6] =
    ["UserData", "ImageId", "AmiType", "BlockDeviceMappings", "Labels", "Taints"];

/// Terms, as they are under some assumptions.
#[derive(Clone)]
pub(crate) struct Alternative<'s> {
    pub(crate) terms: Vec<Term<'s>>,
    pub(crate) assumed: Vec<Condition>,
}

impl<'s> Alternative<'s> {
    pub(crate) fn new(term: &Term<'s>) -> Self {
        Self { terms: vec![term.clone()], assumed: Vec::new() }
    }

    /// Adds `term`, as it is under the same assumptions.
    pub(crate) fn add(&mut self, term: &Term<'s>) {
        let assume = |term: Term<'s>, condition| term.assuming(condition);
        self.terms.push(self.assumed.iter().fold(term.clone(), assume));
    }

    pub(crate) fn branches(&self) -> Option<Digest> {
        self.assumed.iter().map(Digest::of_condition).reduce(Digest::and)
    }

    /// Takes each side of every condition that `find` finds in one of the terms.
    pub(crate) fn split(self, find: &dyn Fn(&Term<'s>) -> Option<Condition>) -> Vec<Self> {
        let open = self.terms.iter().find_map(find);
        let Some(condition) = open.filter(|_| self.assumed.len() < MOST_CONDITIONS) else {
            return vec![self];
        };
        let side = |holds: Condition| {
            let terms = self.terms.iter().map(|term| term.assuming(&holds)).collect();
            Self { terms, assumed: [&self.assumed[..], &[holds]].concat() }.split(find)
        };
        [condition.clone(), condition.negate()].into_iter().flat_map(side).collect()
    }

    /// Takes each side of the conditions that choose the user data, or else the image or the disks.
    pub(crate) fn split_launch(self) -> Vec<Self> {
        let has_condition =
            |name: &&str| self.terms.iter().any(|term| condition_in(term, name).is_some());
        match DECIDING.into_iter().find(has_condition) {
            Some(name) => self.split(&|term| condition_in(term, name)),
            None => vec![self],
        }
    }
}

fn condition_in(properties: &Term<'_>, field: &str) -> Option<Condition> {
    let data = properties.get("LaunchTemplateData").unwrap_or(properties);
    match data.get(field) {
        Some(value) => value.first_condition().cloned(),
        None => data.own_condition().cloned(),
    }
}

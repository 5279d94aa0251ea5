//! Chooses the renderings of a template: each branch once, and as alone as it can be.

use std::collections::{HashMap, HashSet};

use super::Part;

/// Past this many renderings, branches share them.
const SPREAD: usize = 32;
const MOST: usize = 128;

/// A condition, in as much detail as shows that two of them agree or exclude each other.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    subject: String,
    value: String,
    negated: bool,
    /// Whether its subject is an input of its own, so that no other subject bears on it.
    is_on_an_input: bool,
}

impl Condition {
    /// `subject` is true.
    pub fn new(subject: &str) -> Self {
        Self::equals(subject, "true")
    }

    /// `subject` equals the constant `value`.
    pub fn equals(subject: &str, value: &str) -> Self {
        let subject = subject.split_whitespace().collect();
        match value {
            "false" => Self { subject, value: "true".into(), negated: true, is_on_an_input: false },
            _ => Self { subject, value: value.into(), negated: false, is_on_an_input: false },
        }
    }

    /// The same, for a subject that is given from outside and computed from nothing.
    #[must_use]
    pub fn on_an_input(self) -> Self {
        Self { is_on_an_input: true, ..self }
    }

    /// Whether each is known to be free to hold or not, whatever the other does.
    pub fn is_independent_of(&self, other: &Self) -> bool {
        self.is_on_an_input && other.is_on_an_input && self.subject != other.subject
    }

    /// The opposite.
    pub fn negate(self) -> Self {
        Self { negated: !self.negated, ..self }
    }

    /// Whether `other` holds wherever this does, if one follows from the other.
    pub fn decides(&self, other: &Self) -> Option<bool> {
        if self.subject != other.subject {
            None
        } else if self.value == other.value {
            Some(self.negated == other.negated)
        } else {
            (!self.negated).then_some(other.negated)
        }
    }
}

/// What one rendering assumes. A subject equals nothing unless it is said to.
#[derive(Default)]
pub(super) struct Choices<'p> {
    equal: HashMap<&'p str, &'p str>,
    unequal: HashSet<(&'p str, &'p str)>,
}

type Assumption<'p> = (&'p Condition, bool);

impl<'p> Choices<'p> {
    pub(super) fn holds(&self, condition: &Condition) -> bool {
        (self.equal.get(&*condition.subject) == Some(&&*condition.value)) != condition.negated
    }

    fn allows(&self, &(condition, holds): &Assumption<'p>) -> bool {
        let (subject, value) = (&*condition.subject, &*condition.value);
        match (holds != condition.negated, self.equal.get(subject)) {
            (equal, Some(chosen)) => (*chosen == value) == equal,
            (equal, None) => !equal || !self.unequal.contains(&(subject, value)),
        }
    }

    fn assume(&mut self, &(condition, holds): &Assumption<'p>) {
        if holds == condition.negated {
            self.unequal.insert((&condition.subject, &condition.value));
        } else {
            self.equal.insert(&condition.subject, &condition.value);
        }
    }
}

pub(super) struct Plan<'p> {
    pub(super) choices: Vec<Choices<'p>>,
    pub(super) entangled: bool,
    pub(super) uncovered: usize,
    subject: Option<&'p str>,
    placed: usize,
}

pub(super) fn plan<'p>(parts: &'p [Part<'_>]) -> Plan<'p> {
    let mut plan = Plan {
        choices: vec![Choices::default()],
        entangled: false,
        uncovered: 0,
        subject: None,
        placed: 0,
    };
    plan.visit(parts, &mut Vec::new());
    plan.cover_together(parts);
    plan
}

impl<'p> Plan<'p> {
    fn visit(&mut self, parts: &'p [Part<'_>], path: &mut Vec<Assumption<'p>>) {
        for part in parts {
            match part {
                Part::Repeat(body) => self.visit(body, path),
                Part::If(condition, then, otherwise) => {
                    self.entangled |=
                        *self.subject.get_or_insert(&condition.subject) != condition.subject;
                    for (holds, branch) in [(true, then), (false, otherwise)] {
                        path.push((condition, holds));
                        self.cover(path);
                        self.visit(branch, path);
                        path.pop();
                    }
                }
                Part::Text(..) | Part::Hole(_) => {}
            }
        }
    }

    /// Adds a rendering with all the optional text that inputs switch on, since any of it may meet.
    fn cover_together(&mut self, parts: &'p [Part<'_>]) {
        let (mut together, mut path) = (Choices::default(), Vec::new());
        for part in parts {
            let Part::If(condition, then, _) = part else { continue };
            let assumption = (condition, !super::outline(then).trim().is_empty());
            if condition.is_on_an_input && together.allows(&assumption) {
                together.assume(&assumption);
                path.push(assumption);
            }
        }
        if path.len() > 1 {
            self.cover(&path);
        }
    }

    fn cover(&mut self, path: &[Assumption<'p>]) {
        let mut alone = Choices::default();
        for assumption in path {
            if !alone.allows(assumption) {
                return; // The branch can never be taken.
            }
            alone.assume(assumption);
        }
        let count = self.choices.len();
        let takes = |choices: &Choices<'p>| {
            path.iter().all(|(condition, holds)| choices.holds(condition) == *holds)
        };
        let shared = (0..count)
            .map(|step| (self.placed + step) % count)
            .filter(|index| count >= SPREAD && *index > 0);
        let mut shared = shared
            .filter(|index| path.iter().all(|assumption| self.choices[*index].allows(assumption)));
        match self.choices.iter().position(takes).or_else(|| shared.next()) {
            Some(index) => {
                path.iter().for_each(|assumption| self.choices[index].assume(assumption))
            }
            None if count < MOST => self.choices.push(alone),
            None => self.uncovered += 1,
        }
        self.placed += 1;
    }
}

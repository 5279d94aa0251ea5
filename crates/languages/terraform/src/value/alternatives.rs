//! The ways in which a value can turn out.

use touchpaper_syntax::template::Condition;

use super::{
    parts,
    term::{Shape, Term},
};

/// Each split doubles the work.
const MOST_SPLITS: usize = 3;
const MOST_SEARCHED: usize = 32;

/// One way that a term can turn out.
pub struct Alternative<'s> {
    /// The value.
    pub term: Term<'s>,
    /// Whether something unseen may replace it.
    pub is_default: bool,
    /// What holds where it is this value.
    pub conditions: Vec<Condition>,
}

impl Alternative<'_> {
    /// Itself where `test` holds, and where it does not.
    fn split(self, test: Condition) -> Vec<Self> {
        let narrowed = |holds: Condition| Self {
            term: self.term.assuming(&holds),
            is_default: self.is_default,
            conditions: [&self.conditions[..], &[holds]].concat(),
        };
        let cases = [test.clone(), test.negate()].into_iter();
        cases.filter(|case| !excludes(&self.conditions, case)).map(narrowed).collect()
    }

    /// Whether it has any condition.
    pub fn is_conditional(&self) -> bool {
        !self.conditions.is_empty()
    }

    /// Whether nothing shows that the two exclude each other.
    pub fn goes_with(&self, other: &Self) -> bool {
        !self.conditions.iter().any(|own| excludes(&other.conditions, own))
    }
}

fn excludes(holding: &[Condition], test: &Condition) -> bool {
    holding.iter().any(|holds| holds.decides(test) == Some(false))
}

impl<'s> Term<'s> {
    /// Each branch of its conditionals, with defaults taken as given.
    pub fn alternatives(&self) -> Vec<Alternative<'s>> {
        let mut found = Vec::new();
        self.collect(false, &mut Vec::new(), &mut found);
        found
    }

    /// Like [`alternatives`](Self::alternatives), and also split within by the conditions that
    /// `other` depends on too.
    pub fn alternatives_beside(&self, other: &Self) -> Vec<Alternative<'s>> {
        let (tests, mut found) = (other.conditions(), self.alternatives());
        let is_shared = |own: &Condition| {
            let opposite = own.clone().negate();
            let mut searched = tests.iter().take(MOST_SEARCHED);
            searched.any(|test| own.decides(test).or(opposite.decides(test)).is_some())
        };
        let split = |whole: Alternative<'s>| {
            let shared = whole.term.conditions().into_iter().find(is_shared);
            match shared {
                Some(test) => whole.split(test),
                None => vec![whole],
            }
        };
        for _ in 0..MOST_SPLITS {
            found = found.into_iter().flat_map(split).collect();
        }
        found
    }

    fn collect(&self, is_default: bool, path: &mut Vec<Condition>, all: &mut Vec<Alternative<'s>>) {
        match &self.shape {
            Shape::Default(inner) => inner.collect(true, path, all),
            Shape::Either(test, then, otherwise) => {
                for (holds, branch) in [(test.clone(), then), (test.clone().negate(), otherwise)] {
                    if !excludes(path, &holds) {
                        path.push(holds);
                        branch.collect(is_default, path, all);
                        path.pop();
                    }
                }
            }
            _ => all.push(Alternative { term: self.clone(), is_default, conditions: path.clone() }),
        }
    }

    /// The conditions that it depends on, at any depth.
    pub fn conditions(&self) -> Vec<Condition> {
        let own = match &self.shape {
            Shape::Text(text) => parts::conditions(text),
            Shape::Either(test, ..) => vec![test.clone()],
            _ => Vec::new(),
        };
        let within = self.shape.children().flat_map(Self::conditions);
        own.into_iter().chain(within).collect()
    }

    /// What it is wherever `holding` holds.
    pub fn assuming(&self, holding: &Condition) -> Self {
        let narrowed = |term: &Self| term.assuming(holding);
        let shape = match &self.shape {
            Shape::Text(text) => Shape::Text(parts::assuming(text, holding)),
            Shape::Either(test, then, otherwise) => match holding.decides(test) {
                Some(holds) => return narrowed(if holds { then } else { otherwise }),
                None => Shape::Either(test.clone(), narrowed(then), narrowed(otherwise)),
            },
            Shape::List(items) => Shape::List(items.iter().map(narrowed).collect()),
            Shape::Object(object) => {
                let mut object = object.clone();
                object.fields.values_mut().for_each(|field| field.value = narrowed(&field.value));
                Shape::Object(object)
            }
            Shape::Default(inner) => Shape::Default(narrowed(inner)),
            Shape::Lookup(inner) => Shape::Lookup(narrowed(inner)),
            Shape::Encoded(syntax, inner) => Shape::Encoded(*syntax, narrowed(inner)),
            Shape::Base64 { plain, gzipped } => {
                Shape::Base64 { plain: narrowed(plain), gzipped: *gzipped }
            }
            _ => return self.clone(),
        };
        self.reshaped(shape, Vec::new()).shared()
    }
}

impl Term<'_> {
    /// Whether, as an item or a field, it is there exactly once whatever the conditions.
    pub fn is_there_once(&self) -> bool {
        match &self.shape {
            Shape::Either(_, then, otherwise) => then.is_there_once() && otherwise.is_there_once(),
            shape => !matches!(shape, Shape::Absent | Shape::Many(_)),
        }
    }

    /// Whether looking it up may have failed. An instance has its attributes, even unknown ones.
    pub(crate) fn may_be_missing(&self) -> bool {
        match &self.shape {
            Shape::Unknown => self.reference().is_none_or(|reference| reference.path.len() > 1),
            Shape::Either(_, then, otherwise) => {
                then.may_be_missing() || otherwise.may_be_missing()
            }
            shape => matches!(shape, Shape::Absent | Shape::Default(_)),
        }
    }

    /// What an item or a field is wherever it is there, with the conditions for that.
    pub(crate) fn where_present(&self) -> Vec<(Vec<Condition>, Self)> {
        match &self.shape {
            Shape::Absent => Vec::new(),
            Shape::Either(test, then, otherwise) if !self.is_there_once() => {
                let mut ways = Vec::new();
                for (holds, side) in [(test.clone(), then), (test.clone().negate(), otherwise)] {
                    for (mut conditions, value) in side.where_present() {
                        if !excludes(&conditions, &holds) {
                            conditions.insert(0, holds.clone());
                            ways.push((conditions, value));
                        }
                    }
                }
                ways
            }
            _ => vec![(Vec::new(), self.clone())],
        }
    }
}

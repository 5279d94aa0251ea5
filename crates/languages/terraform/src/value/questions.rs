//! What can be asked of a term, and noted on it.

use touchpaper_syntax::template::Part;

use super::{
    instance::Reference,
    parts,
    term::{Note, Object, Shape, Term},
};

impl<'s> Term<'s> {
    /// Its parts, if it is text.
    pub fn as_parts(&self) -> Option<&[Part<'s>]> {
        match &self.shape {
            Shape::Text(parts) => Some(parts),
            _ => None,
        }
    }

    /// Its items, if it is a list.
    pub fn as_list(&self) -> Option<&[Self]> {
        match &self.shape {
            Shape::List(items) => Some(items),
            _ => None,
        }
    }

    /// Its fields, if it is an object.
    pub fn as_object(&self) -> Option<&Object<'s>> {
        match &self.shape {
            Shape::Object(object) => Some(object),
            _ => None,
        }
    }

    /// The attribute that it was taken from unchanged, through any locals, variables and outputs.
    /// Its value may be known too, as that of a `name` is.
    pub fn reference(&self) -> Option<&Reference> {
        match &self.note {
            Note::Reference(reference) => Some(reference),
            _ => None,
        }
    }

    /// The text that `yamldecode` or `jsondecode` made it of, even if it is unknown itself.
    pub fn decoded_from(&self) -> Option<&Self> {
        self.ingredients.first().filter(|_| matches!(self.note, Note::Decoded))
    }

    pub(crate) fn is_set(&self) -> bool {
        matches!(self.note, Note::Set)
    }

    /// Whether it is null, or not there at all.
    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Null | Shape::Absent)
    }

    /// Whether it is not there at all.
    pub fn is_absent(&self) -> bool {
        matches!(self.shape, Shape::Absent)
    }

    /// Whether it is null or the empty string.
    pub fn is_empty(&self) -> bool {
        let is_nothing = |part: &Part<'_>| matches!(part, Part::Text(text, ..) if text.is_empty());
        self.is_null() || self.as_parts().is_some_and(|parts| parts.iter().all(is_nothing))
    }

    /// Whether all of it is known, at any depth.
    pub fn is_known(&self) -> bool {
        let is_text = |part: &Part<'_>| matches!(part, Part::Text(..));
        let is_known_itself = match &self.shape {
            Shape::Text(parts) => parts.iter().all(is_text),
            Shape::Object(object) => !object.is_open(),
            Shape::Either(..) => false,
            _ => self.unseen.is_none(),
        };
        is_known_itself && self.shape.children().all(Self::is_known)
    }

    /// How a string, number or boolean prints, if all of it is known.
    pub fn constant(&self) -> Option<String> {
        match &self.shape {
            Shape::Boolean(boolean) => Some(boolean.to_string()),
            Shape::Number(digits) => Some(digits.clone()),
            Shape::Text(parts) => parts::constant(parts),
            _ => None,
        }
    }

    /// Notes that it goes somewhere, with all that went into it. A module may also make text that
    /// this call of it has no use for.
    pub fn mark_used(&self) {
        if !self.is_used.replace(true) {
            self.shape.children().chain(&self.ingredients).for_each(Self::mark_used);
        }
    }

    /// Whether it has been [marked](Self::mark_used).
    pub fn is_used(&self) -> bool {
        self.is_used.get()
    }

    /// Notes that its use is known, and so is the use of all that went into it.
    pub fn claim(&self) {
        if !self.is_claimed.replace(true) {
            self.shape.children().chain(&self.ingredients).for_each(Self::claim);
        }
    }

    /// Whether it has been [claimed](Self::claim).
    pub fn is_claimed(&self) -> bool {
        self.is_claimed.get()
    }
}

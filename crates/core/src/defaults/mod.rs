//! What a node uses for a setting that user data leaves unset.
//!
//! A setting [declares](crate::Setting::defaults) a list of [`ImageDefault`]s. The first that
//! applies to an image gives the value there.

mod basis;
mod words;

pub use Literal::{Bool, Int, List, Str};
pub use basis::{Basis, FILLED_IN_LATER, Outcome};
pub(crate) use words::describe;

use crate::{Image, Release, Value, Variants};

/// A constant value of a setting.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Literal {
    /// A boolean.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A string.
    Str(&'static str),
    /// A list of strings.
    List(&'static [&'static str]),
}

impl From<Literal> for Value<'_> {
    fn from(literal: Literal) -> Self {
        match literal {
            Bool(boolean) => boolean.into(),
            Int(integer) => integer.into(),
            Str(text) => text.into(),
            List(items) => Self::list(items.iter().copied()),
        }
    }
}

/// Works a value out. After [`Outcome::Unset`], the next default is tried.
pub type Formula = fn(&Basis<'_>) -> Outcome<'static>;

/// Whether a default applies. `None` means that an unknown value decides it.
pub type Condition = fn(&Basis<'_>) -> Option<bool>;

/// Where the value that a node has for a setting comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Provenance {
    /// The settings that the node is given.
    Written,
    /// The default of this owner, such as "the image" or "kubelet".
    Default(&'static str),
    /// The node works it out, as these words say.
    Computed(&'static str),
}

#[derive(Clone, Copy, Debug)]
enum Gives {
    Literal(Literal),
    Formula(Formula),
    Described(&'static str),
}

/// One default of a setting, and the images that have it.
#[derive(Clone, Copy, Debug)]
pub struct ImageDefault {
    gives: Gives,
    pub(crate) provenance: Provenance,
    pub(crate) names: &'static [&'static str],
    variants: Variants,
    releases: (Release, Option<Release>),
    kubernetes: Option<u16>,
    condition: Option<(&'static str, Condition)>,
}

const THE_IMAGE: Provenance = Provenance::Default("the image");

/// A value that the image stores, or that its templates fall back on.
pub const fn preset(value: Literal) -> ImageDefault {
    ImageDefault::new(Gives::Literal(value), THE_IMAGE)
}

/// The value that `program` uses when the image tells it nothing.
pub const fn built_into(program: &'static str, value: Literal) -> ImageDefault {
    ImageDefault::new(Gives::Literal(value), Provenance::Default(program))
}

/// A value of the image that is not recorded here, with `words` for what it is.
pub const fn described(words: &'static str) -> ImageDefault {
    ImageDefault::new(Gives::Described(words), THE_IMAGE)
}

/// A value that follows from the instance type or from other settings. `words` say how.
pub const fn computed(words: &'static str, formula: Formula) -> ImageDefault {
    ImageDefault::new(Gives::Formula(formula), Provenance::Computed(words))
}

/// A value that only the booting node can find out, with `words` for what it is.
pub const fn found_at_boot(words: &'static str) -> ImageDefault {
    ImageDefault::new(Gives::Described(words), Provenance::Computed("found at boot"))
}

impl ImageDefault {
    const fn new(gives: Gives, provenance: Provenance) -> Self {
        Self {
            gives,
            provenance,
            names: &[],
            variants: Variants::ALL,
            releases: (Release::FIRST, None),
            kubernetes: None,
            condition: None,
        }
    }

    /// Only where the `<name>` or `{}` of the setting's path is one of `names`.
    pub const fn named(mut self, names: &'static [&'static str]) -> Self {
        self.names = names;
        self
    }

    /// Only on these variant families.
    pub const fn on(mut self, variants: Variants) -> Self {
        self.variants = variants;
        self
    }

    /// Only from this release.
    pub const fn since(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.releases.0 = Release::new(major, minor, patch);
        self
    }

    /// Only before this release.
    pub const fn before(mut self, major: u16, minor: u16, patch: u16) -> Self {
        self.releases.1 = Some(Release::new(major, minor, patch));
        self
    }

    /// Only from Kubernetes `1.minor`.
    pub const fn kubernetes(mut self, minor: u16) -> Self {
        self.kubernetes = Some(minor);
        self
    }

    /// Only where `condition` holds. `words` say the same, as in "with containerd 2".
    pub const fn only(mut self, words: &'static str, condition: Condition) -> Self {
        self.condition = Some((words, condition));
        self
    }

    pub(crate) fn covers(&self, name: Option<&str>) -> bool {
        self.names.is_empty() || name.is_some_and(|name| self.names.contains(&name))
    }

    /// Whether the image alone decides it.
    pub(crate) fn is_constant(&self) -> bool {
        self.condition.is_none() && !matches!(self.gives, Gives::Formula(_))
    }

    fn is_in(&self, image: Image) -> bool {
        let (first, end) = self.releases;
        image.is(self.variants)
            && image.release() >= first
            && end.is_none_or(|end| image.release() < end)
            && self.kubernetes.is_none_or(|minor| image.has_kubernetes(minor..))
    }

    /// What it gives on one node, which is nothing if it does not apply there.
    pub(crate) fn evaluate(&self, basis: &Basis<'_>) -> Outcome<'static> {
        if !self.is_in(basis.image()) {
            return Outcome::Unset;
        }
        match self.condition.map_or(Some(true), |(_, holds)| holds(basis)) {
            Some(true) => {}
            Some(false) => return Outcome::Unset,
            None => return Outcome::DEPENDS_ON_UNKNOWN,
        }
        match self.gives {
            Gives::Literal(literal) => Outcome::Known(literal.into()),
            Gives::Formula(formula) => formula(basis),
            Gives::Described(words) => Outcome::Described(words),
        }
    }
}

//! How a node group is delivered: each field, and what follows if it changes.

use super::Digest;

/// What a change does to running nodes, from the least to the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Impact {
    /// Nothing.
    None,
    /// Only nodes that are launched later get it.
    NewNodesOnly,
    /// They stay, and are changed or restarted.
    InPlace,
    /// It depends on something that the input does not say.
    Unknown,
    /// They are replaced.
    Replaced,
}

/// An impact, and why a change has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Consequence {
    /// What happens.
    pub impact: Impact,
    /// A clause that can follow "… changes: ".
    pub why: &'static str,
}

impl Consequence {
    /// What follows from a field of which nothing is declared. It never counts as harmless.
    pub const UNDECLARED: Self =
        Self::new(Impact::Unknown, "it is not known what that does to running nodes");

    /// `impact`, for this reason.
    pub const fn new(impact: Impact, why: &'static str) -> Self {
        Self { impact, why }
    }
}

/// A field whose change may matter to running nodes.
#[derive(Clone)]
pub(super) struct Field {
    /// How a reason names it. The fields of the two sides pair by this.
    pub(super) name: String,
    pub(super) digest: Digest,
    pub(super) consequence: Consequence,
    /// Whether a change to it gives nodes nothing of its own.
    pub(super) is_trigger: bool,
}

/// How a node group is delivered. The default is for an input that does not say.
///
/// Watch every field of the input, and give each [`Consequence::UNDECLARED`] unless more is known.
#[derive(Clone)]
pub struct Delivery {
    /// What delivers it, as in "the nodes came from …". Groups that differ in this cannot be compared.
    pub by: Option<&'static str>,
    /// What follows from other bytes of user data.
    pub on_user_data: Consequence,
    /// What follows instead if the settings only lose keys, or the ends of lists.
    pub on_lost_settings: Option<Consequence>,
    /// What follows from another release or variant, if no field accounts for that.
    pub on_image: Consequence,
    /// What follows if the group is no longer described.
    pub on_removal: Consequence,
    /// The name that the group had before, if its program is told that it is the same one.
    pub moved_from: Option<String>,
    pub(super) fields: Vec<Field>,
}

impl Default for Delivery {
    fn default() -> Self {
        let unknown = |why| Consequence::new(Impact::Unknown, why);
        Self {
            by: None,
            on_user_data: unknown(
                "the input does not say how it is delivered, and most ways replace nodes for any changed byte",
            ),
            on_lost_settings: None,
            on_image: unknown("the input does not say how nodes are upgraded"),
            on_removal: unknown(
                "it is no longer described, and nothing says whether other nodes take its place",
            ),
            moved_from: None,
            fields: Vec::new(),
        }
    }
}

impl Delivery {
    /// For a group that this program delivers, and whose nodes go when it does.
    pub fn new(by: &'static str, on_user_data: Consequence) -> Self {
        let on_removal = Consequence::new(
            Impact::Replaced,
            "it is removed or renamed, and its nodes go with it",
        );
        Self { by: Some(by), on_user_data, on_removal, ..Self::default() }
    }

    /// Adds a field, unless it has no value. `name` is how a reason names it, such as `` `spec.tags` ``.
    pub fn watch(
        &mut self,
        name: impl Into<String>,
        digest: Option<Digest>,
        consequence: Consequence,
    ) {
        self.add(name.into(), digest, consequence, false);
    }

    /// Like [`watch`](Self::watch), for a field that gives nodes nothing of its own, such as a
    /// template's version or the spelling of the user data. If only these replace nodes, `diff` warns.
    pub fn watch_trigger(
        &mut self,
        name: impl Into<String>,
        digest: Option<Digest>,
        consequence: Consequence,
    ) {
        self.add(name.into(), digest, consequence, true);
    }

    /// Says that a plan destroys the group and creates another. Call it on the later side only.
    pub fn recreate(&mut self) {
        let why = "the plan destroys it, and creates another";
        let consequence = Consequence::new(Impact::Replaced, why);
        self.watch_trigger("the resource", Some(Digest::of(())), consequence);
    }

    /// How many fields it watches.
    pub fn field_count(&self) -> usize {
        self.fields.len()
    }

    /// Of all its fields.
    pub(crate) fn digest(&self) -> Digest {
        Digest::of_all(self.fields.iter().map(|field| field.digest.under(&field.name)))
    }

    fn add(
        &mut self,
        name: String,
        digest: Option<Digest>,
        consequence: Consequence,
        is_trigger: bool,
    ) {
        self.fields.extend(digest.map(|digest| Field { name, digest, consequence, is_trigger }));
    }
}

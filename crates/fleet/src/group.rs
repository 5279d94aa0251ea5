//! What a format knows of nodes that launch alike.

use touchpaper_core::{Rule, Span, Table};

use crate::{
    Delivery, Diagnostics, Digest, EnvironmentName, Fact, Image, LaunchValue, UserData,
    launch::Launch,
};

/// Whatever launches like nodes. Describe one of another system too, as a change may move it to Bottlerocket.
#[derive(Default)]
pub struct NodeGroup<'a> {
    /// Its address, logical ID or object's name. The two sides of a change pair by this.
    pub name: String,
    /// Where it is deployed, if its input has environments.
    pub environment: Option<EnvironmentName>,
    /// Where it is described.
    pub span: Span,
    /// What launches it, in kebab case, such as `karpenter` or `eks-managed`.
    pub launcher: &'static str,
    /// What it boots.
    pub image: Image,
    /// What it is given.
    pub user_data: UserData<'a>,
    /// Settings that reach it outside its user data, such as a managed group's labels. They are
    /// checked and compared, but not printed.
    pub registered: Option<Table<'a>>,
    /// Its disks, region and instance types, and what tells it of its cluster.
    pub launch: Launch,
    /// Every other field, with what a change to it does to running nodes.
    pub delivery: Delivery,
    /// The conditions under which it is there at all, if they are not known.
    pub condition: Option<Digest>,
    /// If it is one of several alternatives of one name, of which one holds: the conditions that choose it.
    pub branches: Option<Digest>,
    /// What is decided only at launch.
    pub launch_values: Vec<LaunchValue>,
    /// What the caller would have to supply to render it.
    pub missing_facts: Vec<Fact>,
    /// Whether a template or a base may supply more than is seen, so that nothing counts as missing.
    pub has_gaps: bool,
    /// Whether it is only text that was found inside something else, with no known way to a node.
    pub is_stray: bool,
    /// How much of its settings may be shown.
    pub visibility: Visibility,
    /// Why it is checked and compared but never printed, if that is so.
    pub not_rendered: Option<&'static str>,
    /// A rule about something that its launcher always writes, so that the user can do nothing.
    pub waived: Option<&'static Rule>,
    /// What its own program would refuse, drop or override.
    pub diagnostics: Diagnostics,
}

/// How much of a node group's settings may be shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Visibility {
    /// All but the values of secret settings.
    #[default]
    Plain,
    /// Only their keys.
    Sensitive,
    /// Nothing, because the input does not hold them.
    Unseen,
}

impl NodeGroup<'_> {
    /// A group of which nothing else is known yet.
    pub fn new(name: impl Into<String>, launcher: &'static str, span: Span) -> Self {
        Self { name: name.into(), launcher, span, ..Self::default() }
    }
}

//! What a node group is, and where.

use serde::Serialize;
use touchpaper_core::{Location, NotChecked, Span, Target, Variant, conceal};
use touchpaper_fleet::{JudgedGroup, System};

use crate::Node;

/// A variant that may be of more families than this is simply not known.
const MOST_FAMILIES: usize = 3;

/// What a node group is, and where.
#[derive(Clone, Debug, Serialize)]
pub struct GroupSummary {
    name: String,
    environment: Option<String>,
    file: Option<String>,
    line: Option<usize>,
    launcher: &'static str,
    variant: Option<String>,
    os_version: Option<String>,
    #[serde(skip)]
    release_in_effect: String,
    unknown: Vec<NotChecked>,
}

/// The ways that `node` can turn out in which it runs Bottlerocket.
pub(super) fn alternatives(node: &Node) -> impl Iterator<Item = &JudgedGroup> + Clone {
    node.alternatives().filter(|group| group.system == System::Bottlerocket)
}

/// What `of` gives, if that is the same for each alternative of `node`.
fn agreed<T: PartialEq>(node: &Node, of: impl Fn(Target) -> Option<T>) -> Option<T> {
    let own = of(node.group().target);
    let is_agreed = alternatives(node).all(|other| of(other.target) == own);
    own.filter(|_| is_agreed)
}

fn variant_name(target: Target) -> Option<String> {
    let of_family = |name: &str| {
        let family = name.parse::<Target>().ok()?.variants();
        Some(Target::from(Variant::among(family, None)).or(target).variant().to_string())
    };
    let names: Vec<_> = target.variants().names().filter_map(of_family).collect();
    (names.len() <= MOST_FAMILIES).then(|| names.join(" or "))
}

impl GroupSummary {
    /// Those of `nodes`, which share their sources.
    pub(super) fn of_each(nodes: &[Node]) -> Vec<Self> {
        let Some(sources) = nodes.first().map(Node::sources) else { return Vec::new() };
        let spans: Vec<Span> = nodes.iter().map(|node| node.group().span).collect();
        let places = sources.locations(&spans);
        let unknowns = nodes.iter().map(|node| {
            let own = node.alternatives().flat_map(|group| &group.diagnostics.unknowns);
            own.copied().collect()
        });
        let unknowns = sources.locate_each_unchecked(unknowns.collect());
        let summary = |(node, unknown): (&Node, _)| {
            let place = places.get(&node.group().span);
            Self {
                name: conceal(node.name()),
                environment: node.environment().map(conceal),
                file: place.map(|place| place.file().to_owned()),
                line: place.map(Location::line),
                launcher: node.group().launcher,
                variant: agreed(node, variant_name),
                os_version: agreed(node, Target::stated_release).map(|own| own.to_string()),
                release_in_effect: node.group().target.release().to_string(),
                unknown,
            }
        };
        nodes.iter().zip(unknowns).map(summary).collect()
    }

    /// Its address, logical ID or object's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Where it is deployed, if its input has environments.
    pub fn environment(&self) -> Option<&str> {
        self.environment.as_deref()
    }

    /// The file and line that describe it.
    pub fn place(&self) -> Option<(&str, usize)> {
        self.file.as_deref().zip(self.line)
    }

    /// What launches it, such as `karpenter`.
    pub fn launcher(&self) -> &'static str {
        self.launcher
    }

    /// As much of its variant as is known. If it may be one of a few, they are joined by "or".
    pub fn variant(&self) -> Option<&str> {
        self.variant.as_deref()
    }

    /// Its release, if anything states one.
    pub fn os_version(&self) -> Option<&str> {
        self.os_version.as_deref()
    }

    /// The release whose defaults are shown: the stated one, or else the newest that has the variant.
    pub fn release_in_effect(&self) -> &str {
        &self.release_in_effect
    }

    /// Each place that bears on it and is not known.
    pub fn unknown(&self) -> &[NotChecked] {
        &self.unknown
    }
}

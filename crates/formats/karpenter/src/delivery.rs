//! What a change to a class or a pool does to running nodes.

use touchpaper_core::{Release, Sources};
use touchpaper_fleet::{Consequence, Delivery, Digest, Impact};
use touchpaper_format::manifest::{Field, Map, Object, Watcher, digest};

use crate::{
    image::Selection,
    release::{Change, Karpenter},
    schema::{self, DRIFTS},
    selector::Selector,
};

const NOT_HASHED: Consequence =
    Consequence::new(Impact::None, "nothing that Karpenter hashes is different");
const IMAGE_MAY_CHANGE: Consequence = Consequence::new(
    Impact::Unknown,
    "nodes are replaced if this selects another image, which depends on the account",
);
const ALIAS_MOVES: Consequence = Consequence::new(
    Impact::Replaced,
    "the alias then stands for another image, so Karpenter replaces the nodes as drifted",
);
const DEPENDS_ON_RELEASE: Consequence = Consequence::new(
    Impact::Unknown,
    "only some releases of Karpenter hash that, and yours is not given",
);
const ANOTHER_POOL: Consequence =
    Consequence::new(Impact::Replaced, "the nodes of the old pool go with it");
const DEPLOYED: Consequence =
    Consequence::new(Impact::NewNodesOnly, "it was a part of no environment, and now is");
const NO_LONGER_DEPLOYED: Consequence = Consequence::new(
    Impact::Replaced,
    "it is no longer a part of any environment, and its nodes go with it",
);
const POOLS_MAY_FOLLOW: Consequence =
    Consequence::new(Impact::Unknown, "nodes are replaced when their pool moves to another class");

/// All that `class` contributes, which is the same for each of its pools.
pub(crate) fn of_class(
    sources: &Sources,
    class: Object<'_>,
    selection: &Selection,
    karpenter: Karpenter,
) -> Delivery {
    let mut delivery = Delivery::new("a NodePool", NOT_HASHED);
    Watcher { sources, delivery: &mut delivery, owner: "", usual: DRIFTS }
        .watch(class.value, &schema::CLASS);
    let spec = Map(class.value.get("spec"));
    // What the text means is compared apart, so that only its spelling is left here.
    let user_data = spec.get("userData").and_then(|text| Digest::of_value(sources, text));
    delivery.watch_trigger("`spec.userData`", user_data, DRIFTS);
    watch_image(sources, &mut delivery, spec, selection);
    watch_spelling_of_kubelet(sources, &mut delivery, spec, karpenter);
    delivery
}

pub(crate) fn add_pool(
    sources: &Sources,
    delivery: &mut Delivery,
    pool: Object<'_>,
    class: Object<'_>,
) {
    // A pool that leaves a kustomization's `resources` is still among the files.
    let is_deployed = class.environment.map(|_| pool.environment.is_some());
    let consequence = if pool.environment.is_some() { DEPLOYED } else { NO_LONGER_DEPLOYED };
    delivery.watch("what deploys the pool", is_deployed.map(Digest::of), consequence);
    delivery.watch("the pool's name", name_of(sources, pool), ANOTHER_POOL);
    Watcher { sources, delivery, owner: "the pool's ", usual: DRIFTS }
        .watch(pool.value, &schema::POOL);
}

/// For a class that no pool at hand uses.
pub(crate) fn without_pool(sources: &Sources, delivery: &mut Delivery, class: Object<'_>) {
    delivery.by = Some("an EC2NodeClass whose NodePool is not given");
    delivery.watch("the class's name", name_of(sources, class), POOLS_MAY_FOLLOW);
    delivery.on_removal = Consequence::new(
        Impact::Unknown,
        "it is removed or renamed, and no NodePool at hand used it; the nodes of any that does are replaced",
    );
}

fn name_of(sources: &Sources, object: Object<'_>) -> Option<Digest> {
    Digest::of_value(sources, object.value.find("metadata.name")?)
}

fn watch_image(sources: &Sources, delivery: &mut Delivery, spec: Map<'_>, selection: &Selection) {
    let selector = Selector::of(spec);
    let family = match selector.resolved_family() {
        Some(name) => Some(Digest::of(name.to_ascii_lowercase())),
        None => selector.family.and_then(|family| Digest::of_value(sources, family)),
    };
    delivery.watch("`spec.amiFamily`", family, DRIFTS);

    let stated = selection.image.target.stated_release();
    let pinned = stated.filter(|release| *release != Release::LATEST);
    let consequence = if pinned.is_some() { DRIFTS } else { IMAGE_MAY_CHANGE };
    delivery.watch("the release", Some(Digest::of(pinned)), consequence);

    // AWS publishes another image for each version of Kubernetes.
    let minor =
        selection.image.target.kubernetes_minor().filter(|_| selector.has_only_public_images());
    let consequence = if minor.is_some() { DRIFTS } else { IMAGE_MAY_CHANGE };
    delivery.watch("the image's version of Kubernetes", Some(Digest::of(minor)), consequence);

    // Such an alias says no more than the release does.
    let is_plain_alias =
        selector.alias.as_ref().is_some_and(|alias| alias.is_ours() && alias.is_known());
    let terms = spec.get("amiSelectorTerms").filter(|_| !is_plain_alias);
    let schema = Field::root(schema::IMAGE_TERM).unordered();
    let terms = terms.and_then(|terms| digest(sources, terms, &schema));
    delivery.watch("`spec.amiSelectorTerms`", terms, IMAGE_MAY_CHANGE);
    delivery.on_image = if selector.alias.is_some() { ALIAS_MOVES } else { IMAGE_MAY_CHANGE };
}

/// Releases differ in how they hash `kubelet`: as a structure, or as its JSON text.
fn watch_spelling_of_kubelet(
    sources: &Sources,
    delivery: &mut Delivery,
    spec: Map<'_>,
    karpenter: Karpenter,
) {
    let Some(kubelet) = spec.get("kubelet") else { return };
    let (as_structure, as_text) = match karpenter.has(Change::HashesKubeletAsText) {
        _ if karpenter.is_assumed_to_have(Change::HashesKubeletAsText) => {
            (DEPENDS_ON_RELEASE, DEPENDS_ON_RELEASE)
        }
        true => (NOT_HASHED, DRIFTS),
        false => (DRIFTS, NOT_HASHED),
    };
    let is_empty = kubelet.as_table().is_some_and(|table| table.is_empty());
    delivery.watch_trigger(
        "an empty `spec.kubelet`",
        is_empty.then(|| Digest::of(())),
        as_structure,
    );
    let periods = kubelet.get("evictionSoftGracePeriod");
    let periods = periods.and_then(|periods| Digest::of_value(sources, periods));
    delivery.watch_trigger("the text of `spec.kubelet.evictionSoftGracePeriod`", periods, as_text);
}

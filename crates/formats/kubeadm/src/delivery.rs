//! What a change to a bootstrap configuration does to running machines.

use touchpaper_core::Sources;
use touchpaper_fleet::{Consequence, Delivery, Digest, Impact};
use touchpaper_format::manifest::{Object, Watcher};

use crate::schema::{self, CONTROL_PLANE_KIND, ROLLS_OUT, TEMPLATE_KIND};

const EDITED_IN_PLACE: Consequence = Consequence::new(
    Impact::NewNodesOnly,
    "an edit of a KubeadmConfigTemplate reaches only the machines that are made from it later",
);
const MADE_ONCE: Consequence = Consequence::new(
    Impact::NewNodesOnly,
    "a KubeadmConfig's user data is made once, so an edit reaches at most a MachinePool's later machines",
);
const ANOTHER_TEMPLATE: Consequence = Consequence::new(
    Impact::Replaced,
    "Cluster API replaces the machines of a MachineDeployment that moves to another template",
);
const ANOTHER_OBJECT: Consequence =
    Consequence::new(Impact::Replaced, "the machines of the old object go with it");

/// `config` holds the bootstrap configuration, which `deployment` uses.
pub(crate) fn describe(
    sources: &Sources,
    config: Object<'_>,
    deployment: Option<Object<'_>>,
) -> Delivery {
    let (usual, on_rename) = match (config.kind, deployment) {
        (CONTROL_PLANE_KIND, _) => (ROLLS_OUT, ANOTHER_OBJECT),
        (TEMPLATE_KIND, None) => (EDITED_IN_PLACE, ANOTHER_TEMPLATE),
        (TEMPLATE_KIND, Some(_)) => (EDITED_IN_PLACE, ANOTHER_OBJECT),
        _ => (MADE_ONCE, Consequence::UNDECLARED),
    };
    let by = if deployment.is_some() { "a MachineDeployment" } else { "Cluster API" };
    let mut delivery = Delivery::new(by, usual);
    Watcher { sources, delivery: &mut delivery, owner: "", usual }
        .watch(config.value, schema::of(config));

    let owner = deployment.unwrap_or(config);
    let identity = ["metadata.name", "metadata.namespace"]
        .map(|path| Digest::of_value(sources, owner.value.find(path)?));
    delivery.watch(format!("the {}'s name", owner.kind), identity[0], on_rename);
    delivery.watch(format!("the {}'s namespace", owner.kind), identity[1], Consequence::UNDECLARED);
    if let Some(deployment) = deployment {
        Watcher {
            sources,
            delivery: &mut delivery,
            owner: "the MachineDeployment's ",
            usual: ROLLS_OUT,
        }
        .watch(deployment.value, &schema::DEPLOYMENT);
    } else if config.kind != CONTROL_PLANE_KIND {
        let why = "it is removed or renamed, and nothing at hand used it; machines are replaced if theirs moves to another";
        delivery.on_removal = Consequence::new(Impact::Unknown, why);
    }
    delivery
}

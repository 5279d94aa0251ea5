//! The AWS provider sends a managed group's release only when that changes.

use touchpaper_core::{Fault, Rule, Stage};
use touchpaper_fleet::{Image, NodeGroup, System};
use touchpaper_format_aws::Kind;

use crate::model::{Plan, Planned, When};

macro_rules! upgrade {
    ($release:literal) => {
        concat!(
            "{\"format_version\": \"1.2\", \"resource_changes\": [{\n",
            "  \"address\": \"aws_eks_node_group.workers\", \"type\": \"aws_eks_node_group\",\n",
            "  \"change\": {\"actions\": [\"update\"],\n",
            "    \"before\": {\"ami_type\": \"BOTTLEROCKET_x86_64\", \"version\": \"1.32\", \"release_version\": \"1.46.0-431fe75a\"},\n",
            "    \"after\": {\"ami_type\": \"BOTTLEROCKET_x86_64\", \"version\": \"1.33\", \"release_version\": \"",
            $release,
            "\"}}\n}]}\n"
        )
    };
}

pub(crate) static PIN_DROPPED: Rule = Rule::warning(
    "upgrade-drops-pin",
    Stage::Delivery,
    "A plan changes a managed group's Kubernetes version and keeps its `release_version`. The AWS provider \
     sends the release only when it changes, so EKS takes the newest. The next apply returns to the \
     pinned one, and replaces the nodes a second time.",
)
.examples(upgrade!("1.46.0-431fe75a"), upgrade!("1.47.0-6154605b"))
.in_file("plan.json");

/// `group` is what `planned` will be.
pub(crate) fn check(plan: &Plan, planned: &Planned, group: &mut NodeGroup<'_>) {
    let text = |name| planned.on(When::After).get(name).text();
    let drops_release = planned.kind() == Some(Kind::ManagedGroup)
        && group.image.system == System::Bottlerocket
        && group.launch.release_version.is_some()
        && planned.has_action("update")
        && planned.changes("version")
        && !planned.changes("release_version");
    let Some(ami_type) = text("ami_type").filter(|_| drops_release) else { return };
    let kubernetes = text("version");
    group.image = Image::of_ami_type(ami_type, kubernetes, Some("latest"), group.image.span);

    // If the configuration has no release, the plan only repeats the state's.
    if plan.configured.get(&planned.configured_address()).is_none_or(|own| own.sets_release) {
        let message = "`version` changes and `release_version` does not, so EKS takes the newest \
                       release, and the next apply replaces the nodes again to return to this one";
        let fault = Fault::new(&PIN_DROPPED, group.span, message).key("release_version");
        group.diagnostics.report(fault.help("change both in one apply"));
    }
}

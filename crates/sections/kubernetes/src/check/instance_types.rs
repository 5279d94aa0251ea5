//! Reservations that do not suit the instance types which a group names.

use std::collections::HashSet;

use touchpaper_core::{
    Effective, Fault, InstanceType, Review, Rule, Span, Stage, Variants, defaults::Outcome,
};

use super::is_whole;
use crate::allocatable::{KUBE_MEMORY, memory_withheld_mi};

/// A launch template on Bottlerocket 1.50.0 with this instance type and these lines.
macro_rules! template {
    ($instance_type:literal, $lines:literal) => {
        concat!(
            "data \"aws_ssm_parameter\" \"image\" {\n",
            "  name = \"/aws/service/bottlerocket/aws-k8s-1.33/x86_64/1.50.0/image_id\"\n}\n\n",
            "resource \"aws_launch_template\" \"nodes\" {\n",
            "  image_id      = data.aws_ssm_parameter.image.value\n",
            "  instance_type = \"",
            $instance_type,
            "\"\n  user_data = base64encode(<<-TOML\n    [settings.kubernetes]\n",
            "    api-server = \"https://api.example.com\"\n",
            $lines,
            "  TOML\n  )\n}\n"
        )
    };
}

pub(super) static NO_RESERVATION: Rule = Rule::warning(
    "no-memory-reserved",
    Stage::Node,
    "The instance type is newer than the release, so the node reserves no memory for kubelet and the \
     container runtime. It looks `max-pods` up in a table inside its image, and works the reservation \
     out from that. A type that the table lacks gets 110 pods, whatever its addresses allow.",
)
.examples(template!("m8i.large", ""), template!("m8i.large", "    max-pods = 58\n"))
.in_file("main.tf");

pub(super) static TOO_LITTLE_MEMORY: Rule = Rule::warning(
    "memory-all-withheld",
    Stage::Node,
    "The reservations and the hard eviction threshold take all of an instance type's memory, so no \
     pod fits on it. Unless `kube-reserved.memory` is set, it is 255Mi and 11Mi for each of `max-pods`.",
)
.examples(
    template!("t3.micro", "    max-pods = 110\n"),
    template!("t3.micro", "    max-pods = 4\n"),
)
.in_file("main.tf");

pub(super) fn check(review: &mut Review<'_>) {
    let leaves_pods_to_launcher =
        review.launcher_sets_max_pods() && review.lacks("kubernetes.max-pods");
    if review.instance_types().is_empty()
        || !review.variants().within(Variants::EKS)
        || !is_whole(review)
        || leaves_pods_to_launcher && review.lacks("kubernetes.kube-reserved.memory")
    {
        return;
    }
    let mut node = review.effective();
    let mut seen = HashSet::new();
    for written in review.instance_types() {
        let instance = written.known().and_then(InstanceType::named);
        let Some(instance) = instance.filter(|instance| seen.insert(instance.name())) else {
            continue;
        };
        node = node.on_instance(Some(instance));
        let fault = no_reservation(review, &node, instance, written.span())
            .or_else(|| too_little_memory(&node, instance, written.span()));
        review.report_all(fault.map(Fault::if_complete));
    }
}

fn no_reservation(
    review: &Review<'_>,
    node: &Effective<'_>,
    instance: InstanceType,
    span: Span,
) -> Option<Fault> {
    if node.get(&KUBE_MEMORY).outcome != Outcome::Unset || !review.lacks("kubernetes.max-pods") {
        return None;
    }
    let message = format!(
        "Bottlerocket {} does not know {}, so the node allows 110 pods and reserves no memory",
        review.release(),
        instance.name()
    );
    let help = match instance.pods_by_addresses() {
        Some(pods) => format!(
            "use a newer release, or set `max-pods = {pods}` under [settings.kubernetes], which is what its addresses allow"
        ),
        None => "use a newer release, or set `max-pods` under [settings.kubernetes]".to_owned(),
    };
    Some(Fault::new(&NO_RESERVATION, span, message).key("settings.kubernetes.max-pods").help(help))
}

fn too_little_memory(node: &Effective<'_>, instance: InstanceType, span: Span) -> Option<Fault> {
    let withheld = memory_withheld_mi(node)?;
    if withheld < instance.memory_mi().into() {
        return None;
    }
    let message = format!(
        "{} has {}Mi of memory and kubelet withholds {withheld}Mi, so no pod fits on it",
        instance.name(),
        instance.memory_mi()
    );
    let help = "use a larger type, or lower `max-pods` or the reservations";
    let fault = Fault::new(&TOO_LITTLE_MEMORY, span, message);
    Some(fault.key("settings.kubernetes.kube-reserved.memory").help(help))
}

//! The two places for kubelet's settings: a group's `kubeletConfiguration`, and the older
//! `kubernetes` block of a machine config.

use touchpaper_core::{Entry, Fault, Settings, Shown, closest};
use touchpaper_fleet::rules::GENERATOR_DEFECT;
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_format_kubeadm::mapping::kubelet::{self, Defect, Renderer};

use crate::{provider::Provider, rules::REFUSES, schema::KUBELET_FIELD};

/// The `kubeletConfiguration` of `group`, if it reaches the node.
pub(crate) fn configuration<'a>(
    fields: &mut Fields<'_>,
    provider: Provider,
    group: Map<'a>,
) -> Option<&'a Entry<'a>> {
    let entry = group.entry(KUBELET_FIELD)?;
    let block = fields.map(group, KUBELET_FIELD);
    if block.get("kind").is_none() {
        fields.missing(block, "kind");
    }
    if let Some(entry) = block.entry("providerID") {
        let message = "EKS Anywhere refuses `providerID`, which it sets itself";
        fields.report(Fault::at_key(&REFUSES, entry, message).help("remove it"));
    }
    let help = match provider {
        Provider::VSphere => {
            refuse_other_fields(fields, block);
            return Some(entry);
        }
        Provider::Tinkerbell => {
            "use `hostOSConfiguration.bottlerocketConfiguration.kubernetes` in the machine config"
        }
        Provider::Snow => "remove it",
    };
    fields.no_effect(entry, &format!("on {provider} with Bottlerocket"), help);
    None
}

/// A field must be both kubelet's and the `kubernetes` block's.
fn refuse_other_fields(fields: &mut Fields<'_>, block: Map<'_>) {
    let mut known = vec!["apiVersion", "kind"];
    known.extend(kubelet::FIELD_NAMES.into_iter().filter(|name| *name != "clusterDNSIPs"));
    for entry in block.entries() {
        let Some(name) = entry.name().filter(|name| !known.contains(name)) else { continue };
        let message =
            format!("for Bottlerocket, EKS Anywhere refuses {} in `{KUBELET_FIELD}`", Shown(name));
        let fault = Fault::at_key(&REFUSES, entry, message);
        fields.report(match closest(name, known.iter().copied()) {
            Some(meant) => fault.did_you_mean(name, meant),
            None => fault.help("remove it: only some of kubelet's fields are passed on"),
        });
    }
}

/// Maps either block, which may be absent.
pub(crate) fn lower<'a>(fields: &mut Fields<'_>, settings: &mut Settings<'a>, block: Map<'a>) {
    for (entry, defect) in kubelet::lower(fields, settings, block, Renderer::Upstream) {
        let name = entry.key().as_str();
        match defect {
            Defect::UnquotedDuration => {
                let message = format!(
                    "for Bottlerocket, EKS Anywhere writes `{name}` without quotes, so the user data is not TOML and the node refuses all of it"
                );
                let help = "remove it: no spelling of a duration gets through";
                fields.report(Fault::at_key(&REFUSES, entry, message).help(help));
            }
            Defect::DroppedZero => fields.no_effect(
                entry,
                "as zero: for Bottlerocket, EKS Anywhere drops that and leaves kubelet's default",
                "write another number, or remove it",
            ),
            Defect::OptionTurnedOn => {
                let message =
                    format!("for Bottlerocket, EKS Anywhere turns `{name}` on whatever its value");
                let help = "remove it to leave it off";
                fields.report(Fault::at_key(&GENERATOR_DEFECT, entry, message).help(help));
            }
        }
    }
}

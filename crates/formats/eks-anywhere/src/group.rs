//! A Cluster's entry for a set of like machines: the control plane, a worker group, or etcd.

use touchpaper_core::{Fault, Settings, Shown, Text, Value};
use touchpaper_fleet::rules::RETYPED_VALUE;
use touchpaper_format::{
    ObjectName,
    manifest::{Fields, Map},
};
use touchpaper_labels::Labels;
use touchpaper_taints::{Effect, Taint, Taints};

use crate::{
    machine::Machine,
    objects::{Found, Missing},
    pasting,
    provider::Provider,
    rules::REFUSES,
};

const CONTROL_PLANE_TAINT: &str = "node-role.kubernetes.io/control-plane";

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Duty {
    ControlPlane,
    Workers,
    Etcd,
}

pub(crate) struct Group<'a> {
    pub(crate) duty: Duty,
    pub(crate) entry: Map<'a>,
    /// Where `entry` lies in the Cluster.
    pub(crate) path: String,
    /// A worker group's own name.
    pub(crate) name: Option<Text<'a>>,
    pub(crate) machine_config: Option<Reference<'a>>,
}

/// A `{kind, name}`, and what it leads to.
pub(crate) struct Reference<'a> {
    pub(crate) wanted: ObjectName,
    pub(crate) written: Text<'a>,
    /// Where `written` lies in the Cluster.
    pub(crate) path: String,
    pub(crate) target: Result<Found<'a>, Missing>,
}

impl<'a> Group<'a> {
    pub(crate) fn machine(&self) -> Option<Machine<'a>> {
        Machine::of(self.machine_config.as_ref()?.target.ok()?)
    }

    pub(crate) fn labels_and_taints(
        &self,
        fields: &mut Fields<'_>,
        settings: &mut Settings<'a>,
        provider: Provider,
    ) {
        settings.add(fields.text_map(self.entry, "labels").into_iter().collect::<Labels<'_>>());
        let mut taints = if provider.pastes_yaml() {
            let items = fields.maps(self.entry, "taints");
            items.into_iter().map(|item| pasted_taint(fields, item)).collect()
        } else {
            fields.taints(self.entry, "taints")
        };
        if self.duty == Duty::ControlPlane
            && provider != Provider::Tinkerbell
            && self.entry.get("taints").is_none()
        {
            taints.push(Taint::new(CONTROL_PLANE_TAINT, "", Effect::NoSchedule));
        }
        settings.add(taints.into_iter().collect::<Taints<'_>>());
    }
}

fn pasted_taint<'a>(fields: &mut Fields<'_>, item: Map<'a>) -> Taint<'a> {
    if let Some(entry) = item.entry("timeAdded") {
        let message = "for Bottlerocket, EKS Anywhere pastes `timeAdded` into its manifest in a form that cannot be read, so no machine is created";
        fields.report(Fault::at_key(&REFUSES, entry, message).help("remove it"));
    }
    let value = item.get("value").map(|value| pasted_value(fields, value)).unwrap_or_default();
    Taint::new(fields.required(item, "key"), value, fields.required(item, "effect"))
}

/// Quotes are lost on the way, so they are no remedy here.
fn pasted_value<'a>(fields: &mut Fields<'_>, value: &'a Value<'a>) -> Text<'a> {
    let Some(read) = value.as_str().and_then(pasting::changed_in_yaml) else {
        return fields.as_text("value", value);
    };
    let message = format!(
        "EKS Anywhere pastes the taint's value {} into YAML without quotes, so the node gets {}",
        Shown(value.as_str().unwrap_or_default()),
        if read.is_empty() { "no value".to_owned() } else { format!("`{read}`") }
    );
    let help = "choose a value that YAML reads as it is written, such as `true` or a word";
    fields.report(Fault::at(&RETYPED_VALUE, value, message).help(help));
    Text::new(read, value.span())
}

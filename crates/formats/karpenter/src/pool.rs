//! The labels and taints that a NodePool gives its nodes.

use std::collections::BTreeMap;

use touchpaper_core::{Fault, Settings, Shown, Table, Text, Value, rules};
use touchpaper_fleet::{Diagnostics, LaunchValue};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object},
};
use touchpaper_labels::{Labels, is_kubernetes_label};
use touchpaper_taints::{Effect, Taint, Taints};

use crate::{
    release::{Change, Karpenter},
    rules::REFUSES,
    schema,
};

pub(crate) const LABELS: &str = "kubernetes.node-labels";
const SPEC_FIELDS: [&str; 3] = ["requirements", "taints", "startupTaints"];
const CAPACITY_TYPE: &str = "karpenter.sh/capacity-type";
pub(crate) const CLASS_LABEL: &str = "karpenter.k8s.aws/ec2nodeclass";
const NODE_POOL: &str = "karpenter.sh/nodepool";
pub(crate) const UNREGISTERED: &str = "karpenter.sh/unregistered";
/// How the well-known labels of `karpenter.k8s.aws` start. Each release has had more of each kind.
const WELL_KNOWN_NAMES: [&str; 5] =
    ["instance-", "capacity-reservation-", "placement-group-", "ec2nodeclass", "nitro-"];

pub(crate) struct Registration<'d> {
    pub(crate) settings: Table<'d>,
    pub(crate) diagnostics: Diagnostics,
}

/// What the labels and requirements on one key leave possible.
struct Choice<'d> {
    key: Text<'d>,
    /// `None` while any value will do.
    allowed: Option<Vec<Text<'d>>>,
    excluded: Vec<Text<'d>>,
    absent: bool,
}

#[derive(Default)]
struct Choices<'d>(BTreeMap<&'d str, Choice<'d>>);

impl<'d> Choices<'d> {
    fn on(&mut self, name: &'d str, key: Text<'d>) -> &mut Choice<'d> {
        self.0.entry(name).or_insert(Choice {
            key,
            allowed: None,
            excluded: Vec::new(),
            absent: false,
        })
    }
}

impl<'d> Choice<'d> {
    fn allow(&mut self, mut values: Vec<Text<'d>>) {
        if let Some(before) = &self.allowed {
            let known = |values: &[Text<'_>]| values.iter().all(|value| value.known().is_some());
            if known(before) && known(&values) {
                values.retain(|value| {
                    before.iter().any(|earlier| earlier.as_str() == value.as_str())
                });
            }
        }
        self.allowed = Some(values);
    }
}

pub(crate) fn lower<'d>(
    cx: Context<'d>,
    karpenter: Karpenter,
    class: Object<'d>,
    pool: Option<Object<'d>>,
    late: &mut Vec<LaunchValue>,
) -> Registration<'d> {
    let mut fields = Fields::new(cx.sources);
    let template = Map(pool.and_then(|pool| pool.value.find("spec.template")));
    let spec = fields.map(template, "spec");
    fields.no_typos(spec, &SPEC_FIELDS);
    let mut settings = Settings::default();
    settings.report_at(pool.unwrap_or(class).span());

    let name = |object: Object<'d>| object.value.find("metadata.name").and_then(Value::as_text);
    let own = [
        (NODE_POOL, pool.and_then(name)),
        (CLASS_LABEL, name(class)),
        (
            "karpenter.sh/do-not-sync-taints",
            karpenter.has(Change::DoNotSyncTaints).then(|| "true".into()),
        ),
    ];
    if pool.is_none() {
        late.push(LaunchValue::new(
            LABELS,
            Some(NODE_POOL),
            "from a NodePool, as are its other labels and taints",
        ));
    }
    let mut labels = labels(&mut fields, karpenter, template, spec, late);
    for (key, _) in
        labels.extract_if(.., |(key, _)| own.iter().any(|(name, _)| *name == key.as_str()))
    {
        let fault = Fault::new(
            &rules::OVERRIDDEN,
            key.span(),
            format!("Karpenter replaces the label `{}` by its own", key.as_str()),
        );
        fields.report(fault.key("spec.template.metadata.labels").help("remove it"));
    }
    labels.extend(own.into_iter().filter_map(|(key, value)| Some((Text::from(key), value?))));
    settings.add(labels.into_iter().collect::<Labels<'_>>());

    let mut taints = fields.taints(spec, "taints");
    taints.append(&mut fields.taints(spec, "startupTaints"));
    let is_unregistered = |taint: &Value<'_>| {
        [("key", UNREGISTERED), ("effect", "NoExecute")]
            .iter()
            .all(|(field, wanted)| taint.get(field).and_then(Value::as_str) == Some(wanted))
    };
    if karpenter.has(Change::UnregisteredTaint)
        && !["taints", "startupTaints"]
            .iter()
            .filter_map(|list| spec.get(list))
            .flat_map(Value::items)
            .any(is_unregistered)
    {
        taints.push(Taint::new(UNREGISTERED, "", Effect::NoExecute));
    }
    settings.add(taints.into_iter().collect::<Taints<'_>>());

    let mut diagnostics = Diagnostics::default();
    if let Some(pool) = pool {
        fields.check_placement(pool.value, &schema::POOL);
        diagnostics = fields.finish("", pool.value);
    }
    Registration { settings: settings.finish().0, diagnostics }
}

fn labels<'d>(
    fields: &mut Fields<'_>,
    karpenter: Karpenter,
    template: Map<'d>,
    spec: Map<'d>,
    late: &mut Vec<LaunchValue>,
) -> Vec<(Text<'d>, Text<'d>)> {
    let mut choices = Choices::default();
    choices
        .on(CAPACITY_TYPE, CAPACITY_TYPE.into())
        .allow(["on-demand", "reserved", "spot"].map(Text::from).into());
    let metadata = fields.map(template, "metadata");
    for entry in fields.map(metadata, "labels").entries() {
        let value = fields.as_text(entry.key().as_str(), entry.value());
        let (name, key) = (entry.key().as_str(), fields.key(entry));
        if entry.name().is_some_and(is_restricted) {
            fields.report(restricted(&key, "spec.template.metadata.labels"));
        } else if !is_applied_later(karpenter, name) {
            choices.on(name, key).allow(vec![value]);
        }
    }
    for requirement in fields.maps(spec, "requirements") {
        let key = fields.required(requirement, "key");
        let values = fields.texts(requirement, "values");
        if key.known().is_some_and(is_restricted) {
            fields.report(restricted(&key, "spec.template.spec.requirements"));
            continue;
        }
        let Some(name) =
            requirement.get("key").and_then(Value::as_str).filter(|name| !is_well_known(name))
        else {
            continue;
        };
        let choice = choices.on(name, key);
        match requirement.get("operator").and_then(Value::as_str) {
            Some("In") => choice.allow(values),
            Some("NotIn") => choice.excluded.extend(values),
            Some("DoesNotExist") => choice.absent = true,
            _ => {}
        }
    }

    let mut labels = Vec::new();
    for (name, Choice { key, allowed, excluded, .. }) in
        choices.0.into_iter().filter(|(_, choice)| !choice.absent)
    {
        let Some(mut values) = allowed else {
            late.push(LaunchValue::new(
                LABELS,
                Some(name),
                "a random number, or what a pending pod asks for",
            ));
            continue;
        };
        values.retain(|value| excluded.iter().all(|other| other.as_str() != value.as_str()));
        values.sort_by(|left, right| left.as_str().cmp(right.as_str()));
        values.dedup_by(|left, right| left.as_str() == right.as_str());
        match values.len() {
            0 => {}
            1 => labels.extend(values.pop().map(|value| (key, value))),
            _ => late.push(LaunchValue::new(
                LABELS,
                Some(name),
                format!(
                    "one of {}",
                    values.iter().map(Text::as_str).collect::<Vec<_>>().join(", ")
                ),
            )),
        }
    }
    labels
}

/// Whether the instance type or zone decides this key, so that a requirement on it adds no label.
fn is_well_known(key: &str) -> bool {
    let prefixes = ["karpenter.k8s.aws/", "topology.k8s.aws/", "topology.ebs.csi.aws.com/"];
    prefixes.iter().any(|prefix| key.starts_with(prefix)) || is_kubernetes_label(key)
}

/// Whether the controller applies this label after the node has registered, and not in the user data.
pub(crate) fn is_applied_later(karpenter: Karpenter, key: &str) -> bool {
    if karpenter.has(Change::FiltersKubernetesLabels) {
        return is_kubernetes_label(key);
    }
    let domain = key.split_once('/').map_or("", |(domain, _)| domain);
    ["node-restriction.kubernetes.io", "kops.k8s.io"].iter().any(|later| domain.ends_with(later))
}

/// Whether the NodePool's schema keeps this key for Karpenter itself.
fn is_restricted(key: &str) -> bool {
    match key.split_once('/') {
        Some((domain, _)) if domain.ends_with("karpenter.sh") => key != CAPACITY_TYPE,
        Some((domain, name)) if domain.ends_with("karpenter.k8s.aws") => {
            !WELL_KNOWN_NAMES.iter().any(|start| name.starts_with(start))
        }
        _ => false,
    }
}

fn restricted(key: &Text<'_>, field: &str) -> Fault {
    let message = format!(
        "the API server refuses a NodePool with the label {}, whose domain is Karpenter's own",
        Shown(key.as_str())
    );
    Fault::new(&REFUSES, key.span(), message).key(field).help("use a domain of your own, or none")
}

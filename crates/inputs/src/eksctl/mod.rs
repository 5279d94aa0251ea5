//! eksctl's ClusterConfig: managed and self-managed node groups.

mod group;
mod schema;
mod settings;

use touchpaper_core::{Fault, Rule, Severity, Shown, Stage, Value, closest, rules};

use crate::{
    draft::Draft,
    fields::{Fields, Map},
    manifests::Object,
    rules::{GENERATOR_DEFECT, NO_EFFECT, node_group},
    run::Run,
};

pub(crate) static RULES: &[&Rule] = &[&REFUSES];

static REFUSES: Rule = Rule::error(
    "eksctl-refuses",
    Stage::Delivery,
    "eksctl refuses this in a Bottlerocket node group. It keeps some settings for itself or for EKS, \
     differently for managed and self-managed groups, and takes no shell commands.",
)
.examples(
    node_group!("    bottlerocket:\n      settings:\n        kubernetes: {max-pods: 58}\n"),
    node_group!("    maxPodsPerNode: 58\n"),
)
.in_file("cluster.yaml");

const FAMILIES: [&str; 2] = ["Bottlerocket", "BottlerocketFips"];
const LISTS: [(&str, bool); 2] = [("nodeGroups", false), ("managedNodeGroups", true)];
/// The Kubernetes version of a cluster that names none.
const DEFAULT_MINOR: u16 = 34;

pub(crate) fn lower<'d>(run: &mut Run<'d>, object: Object<'d>, drafts: &mut Vec<Draft<'d>>) {
    let (config, first) = (Map(Some(object.value)), drafts.len());
    let mut fields = Fields::new(run.cx.sources);
    fields.no_typos(config, &["metadata", "nodeGroups", "managedNodeGroups"]);
    let metadata = fields.map(config, "metadata");
    let version = metadata
        .get("version")
        .map(|version| version.as_str().and_then(|text| text.strip_prefix("1.")?.parse().ok()));
    let mut cluster = None;

    for (list, is_managed) in LISTS {
        for (index, item) in fields.list(config, list).iter().enumerate() {
            if object.budget.is_overrun()
                || !is_bottlerocket(Map(Some(item)), is_managed, &mut fields)
            {
                continue;
            }
            let cluster = cluster.get_or_insert_with(|| {
                if metadata.0.is_none() {
                    fields.missing(config, "metadata");
                }
                fields.required(metadata, "name")
            });
            let place = group::Place {
                list,
                index,
                is_managed,
                cluster,
                kubernetes: version.unwrap_or(Some(DEFAULT_MINOR)),
            };
            let draft = group::lower(run, item, &place);
            drafts.extend(draft.and_then(|draft| object.budget.admit(draft)));
        }
    }
    if drafts.len() > first && !object.is_first {
        let fault = Fault::new(
            &NO_EFFECT,
            object.span(),
            "eksctl reads only the first document of a file, and this is a later one",
        );
        fields.report(fault.key("kind").help("give each ClusterConfig a file of its own"));
    }
    for key in object.overrides.iter().filter(|_| drafts.len() > first) {
        let message = format!(
            "{} overrides a key from `<<` here, but eksctl refuses it as repeated",
            Shown(key.as_str())
        );
        let fault = Fault::new(&GENERATOR_DEFECT, key.span(), message).key(key.as_str());
        fields.report(fault.help("take it out of the anchor, and set it in each place instead"));
    }
    run.count_unchecked(fields.unchecked);
    let faults = fields.finish("", object.value).into_iter();
    run.results.faults.extend(faults.filter(|fault| !(object.has_gaps && fault.needs_complete())));
}

/// Whether the group is Bottlerocket's. One that was plainly meant to be is reported.
fn is_bottlerocket(group: Map<'_>, is_managed: bool, fields: &mut Fields<'_>) -> bool {
    let is_family = |name: &str| FAMILIES.iter().any(|family| family.eq_ignore_ascii_case(name));
    let family = group.get("amiFamily");
    match family.map(Value::as_str) {
        Some(Some(name)) if is_family(name) => return true,
        // A placeholder: the block says what is meant.
        Some(None) => return group.get("bottlerocket").is_some(),
        _ => {}
    }
    let misspelt = family
        .and_then(|value| Some((value, value.as_str()?, closest(value.as_str()?, FAMILIES)?)));
    if let Some((value, name, meant)) = misspelt {
        fields.report(
            Fault::at(
                &rules::INVALID_FIELD,
                value,
                format!("{} is not an AMI family", Shown(name)),
            )
            .help(format!("did you mean `{meant}`?")),
        );
    } else if family.is_none()
        && group.entries().any(|entry| {
            entry.name() != Some("name") && entry.value().as_str().is_some_and(is_family)
        })
    {
        fields.no_typos(group, &["amiFamily"]);
    } else if let Some(entry) = group.entry("bottlerocket") {
        let (what, severity) =
            if is_managed { ("ignores", Severity::Warning) } else { ("refuses", Severity::Error) };
        let fault = Fault::at_key(
            &REFUSES,
            entry,
            format!(
                "eksctl {what} the `bottlerocket` block, because this group's `amiFamily` is not Bottlerocket"
            ),
        );
        fields.report(
            fault.severity(severity).help("add `amiFamily: Bottlerocket`, or remove the block"),
        );
    }
    false
}

//! eksctl's ClusterConfig: managed and self-managed node groups.

mod family;
mod group;
mod launch;
mod refusals;
mod rules;
mod schema;
mod settings;
mod taints;

use std::collections::BTreeSet;

use touchpaper_core::{Fault, Shown, Value, Variants};
use touchpaper_fleet::{
    Delivery, Image, NodeGroup, System,
    rules::{GENERATOR_DEFECT, NO_EFFECT},
};
use touchpaper_format::{
    Context, Description, Format,
    manifest::{Fields, Map, Object, Watcher, admit, group_of},
    recognise::Kind,
};

use schema::{List, NEEDS_NEW_GROUP, UPGRADED_APART};

/// The format.
pub static FORMAT: Format = Format {
    rules: &[&rules::REFUSES],
    kinds: &[Kind::new("eksctl.io", "ClusterConfig").never_reads(schema::UNREAD)],
    objects: Some(|cx, configs| configs.iter().map(|config| describe(cx, *config)).collect()),
    ..Format::new("eksctl")
};

fn describe<'d>(cx: Context<'d>, object: Object<'d>) -> Description<'d> {
    let (config, mut groups) = (Map(Some(object.value)), Vec::new());
    let mut fields = Fields::new(cx.sources);
    fields.no_typos(config, &["metadata", "nodeGroups", "managedNodeGroups"]);
    let metadata = fields.map(config, "metadata");
    let mut of_cluster = Delivery::new("eksctl", NEEDS_NEW_GROUP);
    of_cluster.on_image = UPGRADED_APART;
    Watcher {
        sources: cx.sources,
        delivery: &mut of_cluster,
        owner: "the cluster's ",
        usual: NEEDS_NEW_GROUP,
    }
    .watch(object.value, &schema::CONFIG);
    let mut cluster = None;

    for list in schema::LISTS {
        let items = fields.list(config, list.name).iter().enumerate();
        let fits = |item: &Value<'_>| cx.budget.spend(of_cluster.field_count(), item.span());
        for (index, item) in items.take_while(|(_, item)| fits(item)) {
            let mut group = begin(cx, object, list, item, of_cluster.clone());
            let system = family::system(cx, &mut fields, item, list.is_managed);
            group.image = Image::among(system, Variants::EKS, group.span);
            if system == System::Bottlerocket {
                let cluster = cluster.get_or_insert_with(|| {
                    if metadata.0.is_none() {
                        fields.missing(config, "metadata");
                    }
                    fields.required(metadata, "name")
                });
                group = group::describe(
                    cx,
                    group,
                    item,
                    &group::Place { list, index, cluster, metadata },
                );
            }
            groups.extend(admit(cx.budget, group));
        }
    }
    if cluster.is_some() {
        check_document(&mut fields, object);
    }
    check_strays(&mut fields, config, cluster.is_some());
    let diagnostics = fields.finish("", object.value).in_environment(object.environment);
    Description { groups, diagnostics, ..Description::default() }
}

/// What is said of a group of any system. `delivery` has the cluster's own fields.
fn begin<'d>(
    cx: Context<'_>,
    config: Object<'_>,
    list: List,
    item: &Value<'_>,
    mut delivery: Delivery,
) -> NodeGroup<'d> {
    delivery.by = Some(list.delivered_by);
    Watcher { sources: cx.sources, delivery: &mut delivery, owner: "", usual: NEEDS_NEW_GROUP }
        .watch(item, &list.group);
    let name = item.get("name").and_then(Value::as_text).unwrap_or_default();
    let group = group_of(&[config], list.launcher, name.span().or(item.span()), delivery);
    NodeGroup { name: name.as_str().to_owned(), ..group }
}

/// Reports a list of groups inside `metadata`, and the fields of a group at the top level.
fn check_strays(fields: &mut Fields<'_>, config: Map<'_>, has_bottlerocket: bool) {
    let is_stray = |name: &&str| match *name {
        "amiFamily" | "bottlerocket" => true,
        name => has_bottlerocket && schema::CONFIG.get(name).is_none(),
    };
    let of_groups = schema::LISTS.iter().flat_map(|list| list.group.inner()).map(|(name, _)| name);
    let strays: BTreeSet<_> = of_groups.filter(is_stray).collect();
    fields.misplaced(config, &Vec::from_iter(strays), "nodeGroups[]` or `managedNodeGroups[]");
    let may_be_ours = |config: &&Value<'_>| {
        has_bottlerocket || schema::LISTS.iter().all(|list| config.get(list.name).is_none())
    };
    if let Some(config) = config.0.filter(may_be_ours) {
        fields.check_placement(config, &schema::CONFIG);
    }
}

/// Reports YAML that eksctl reads in another way than we do.
fn check_document(fields: &mut Fields<'_>, config: Object<'_>) {
    if !config.is_first {
        let message = "eksctl reads only the first document of a file, and this is a later one";
        let fault = Fault::new(&NO_EFFECT, config.span(), message);
        fields.report(fault.key("kind").help("give each ClusterConfig a file of its own"));
    }
    for key in config.overrides {
        let message = format!(
            "{} overrides a key from `<<` here, but eksctl refuses it as repeated",
            Shown(key.as_str())
        );
        let fault = Fault::new(&GENERATOR_DEFECT, key.span(), message).key(key.as_str());
        fields.report(fault.help("take it out of the anchor, and set it in each place instead"));
    }
}

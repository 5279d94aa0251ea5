//! The groups of a whole cluster, each with what the module hands to its submodule.

use touchpaper_core::{Fingerprint, Span};
use touchpaper_fleet::Consequence;
use touchpaper_lang_terraform::{Key, Object, Shape, Term};

use super::{
    group::Group,
    outputs::{CLUSTER, NODE_SECURITY_GROUP},
    tables::HARMLESS_TO_CLUSTER,
};
use crate::{
    modules::{
        source::{Call, EksPart},
        translation::{HARMLESS, matches},
    },
    search::{Existence, Search},
    terms::Arguments,
};

const FAMILIES: [(&str, EksPart); 2] = [
    ("eks_managed_node_group", EksPart::Managed),
    ("self_managed_node_group", EksPart::SelfManaged),
];

/// The cluster's arguments that are compared as a part of each group's own.
const HANDED_ON: [&str; 8] = [
    "cluster_name",
    "cluster_version",
    "create",
    "kubernetes_version",
    "name",
    "region",
    "subnet_ids",
    "tags",
];

/// What follows for a group from the cluster's argument `name`.
pub(crate) fn on_cluster(name: &str) -> Consequence {
    // Version 21 has dropped this from most names.
    let short = name.strip_prefix("cluster_").unwrap_or(name);
    if name == "cluster_tags" || HARMLESS_TO_CLUSTER.iter().any(|pattern| matches(pattern, short)) {
        HARMLESS
    } else {
        Consequence::UNDECLARED
    }
}

/// Whether a group is compared by the cluster's argument `name` as that stands.
pub(super) fn is_shared(name: &str) -> bool {
    !HANDED_ON.contains(&name) && !FAMILIES.iter().any(|(family, _)| name.starts_with(family))
}

pub(super) fn groups<'g, 's>(
    search: &mut Search<'_, 's>,
    call: &'g Call<'g, 's>,
    existence: &Existence,
) -> Vec<(Group<'g, 's>, Existence)> {
    let (sources, mut found) = (search.cx.sources, Vec::new());
    for (family, part) in FAMILIES {
        let Some(map) = call.given.get(&format!("{family}s")) else { continue };
        let defaults = call.given.get(&format!("{family}_defaults"));
        for (key, span, member, doubt) in members(search, map) {
            for branch in member.alternatives().into_iter().filter(|own| !own.term.is_null()) {
                let layers: Vec<_> = defaults.into_iter().chain([&branch.term]).cloned().collect();
                let mut given = Arguments(search.evaluator.merge(&layers, span));
                let is_own =
                    |name: &str| branch.term.as_object().is_some_and(|own| own.get(name).is_some());

                let mut existence = existence.clone();
                existence.conditions.extend(branch.conditions);
                existence
                    .doubts
                    .extend(doubt.or(branch.is_default.then(|| member.fingerprint(sources))));
                let Some(existence) = existence.and_if(sources, &given, "create") else { continue };
                hand_on(search, call, &key, span, &mut given);
                let inherited =
                    given.0.fields.keys().filter(|name| !is_own(name)).cloned().collect();
                let address = format!("{}.module.{family}{key}", call.instance.address());
                let group = Group { call, part, address, span, given, inherited: Some(inherited) };
                found.push((group, existence));
            }
        }
    }
    found
}

/// Each member of `map` with its key and place. Those whose keys are not known have what decides them.
fn members<'s>(
    search: &mut Search<'_, 's>,
    map: &Term<'s>,
) -> Vec<(Key, Span, Term<'s>, Option<Fingerprint>)> {
    let Object { fields, mut unnamed, rest } =
        search.evaluator.merge(std::slice::from_ref(map), map.span);
    if let Some(rest) = rest.filter(|_| unnamed.is_empty()) {
        unnamed.push(Term::unknown(map.span, rest));
    }
    let named =
        fields.into_iter().map(|(name, field)| (Key::Name(name), field.key, field.value, None));
    named
        .chain(unnamed.into_iter().map(|member| (Key::Unknown, member.span, member, rest)))
        .collect()
}

fn hand_on<'s>(
    search: &mut Search<'_, 's>,
    call: &Call<'_, 's>,
    key: &Key,
    span: Span,
    given: &mut Arguments<'s>,
) {
    let cluster = &call.given;
    if let Key::Name(key) = key {
        given.fill("name", Term::word(key, span));
        given.fill("launch_template_name", Term::word(key, span));
    }
    let own_version = given.0.fields.remove("cluster_version").filter(|own| !own.value.is_null());
    given.0.fields.extend(own_version.map(|own| ("kubernetes_version".to_owned(), own)));
    for (name, spellings) in [
        ("cluster_name", ["name", "cluster_name"]),
        ("kubernetes_version", ["kubernetes_version", "cluster_version"]),
        ("subnet_ids", ["subnet_ids"; 2]),
    ] {
        // A group that may have more than is seen is doubted for that in any case.
        if given.get(name).is_none()
            && let Some(field) = spellings.into_iter().find_map(|spelling| cluster.field(spelling))
        {
            given.0.fields.insert(name.to_owned(), field.clone());
        }
    }
    let tags: Vec<_> =
        [cluster, given].into_iter().filter_map(|own| own.get("tags").cloned()).collect();
    if let Some(last) = tags.last() {
        let merged = search.evaluator.merge(&tags, last.span);
        given.0.set("tags", search.evaluator.make(Shape::Object(merged), last.span, Vec::new()));
    }
    for (name, made_of) in
        [("cluster_endpoint", CLUSTER), ("node_security_group_id", NODE_SECURITY_GROUP)]
    {
        given.0.set(name, search.evaluator.computed_from(call.instance, name, made_of));
    }
}

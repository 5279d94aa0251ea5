//! Karpenter: an EC2NodeClass with its NodePools, as the node will really get them.

mod class;
mod image;
mod kubelet;
mod pool;
mod user_data;

use std::collections::HashMap;

use touchpaper_core::{Fault, Rule, Severity, Shown, Stage, Value};

use crate::{Purpose, draft::Draft, manifests::Object, run::Run};
use class::Class;

pub(crate) static RULES: &[&Rule] = &[&DROPS, &REFUSES, &AMBIGUOUS_CLASS];

macro_rules! class {
    ($fields:literal) => {
        concat!(
            "apiVersion: karpenter.k8s.aws/v1\nkind: EC2NodeClass\nmetadata: {name: default}\n",
            "spec:\n  amiSelectorTerms: [{alias: bottlerocket@latest}]\n",
            $fields
        )
    };
}

static DROPS: Rule = Rule::warning(
    "karpenter-drops",
    Stage::Delivery,
    "Karpenter drops this key of `userData`, or invents a value beside it, and the node joins as if all were well. It \
     keeps only the keys of `settings.kubernetes` that it knows, and replaces the taints. A misspelt \
     key is an error. The list is that of August 2026; v1.14.1 also drops `memory-manager-reserved-memory`.",
)
.examples(
    class!("  userData: |\n    [settings.kubernetes]\n    reserved-cpus = \"0-1\"\n"),
    class!("  kubelet:\n    systemReserved: {cpu: \"2\"}\n"),
)
.in_file("nodeclass.yaml");

static REFUSES: Rule = Rule::error(
    "karpenter-refuses",
    Stage::Delivery,
    "Karpenter refuses or cannot decode this, and launches nothing from the class. It reads some \
     settings more narrowly than a node does.",
)
.examples(
    class!("  userData: |\n    [settings.kubernetes]\n    image-gc-high-threshold-percent = 88\n"),
    class!(
        "  userData: |\n    [settings.kubernetes]\n    image-gc-high-threshold-percent = \"88\"\n"
    ),
)
.in_file("nodeclass.yaml");

static AMBIGUOUS_CLASS: Rule = Rule::warning(
    "ambiguous-node-class",
    Stage::Input,
    "Several EC2NodeClasses have the name that a NodePool refers to, and none is nearer than the rest. \
     A pool takes the one in its own file, else the one in its own folder. When rendering, this is an error.",
);

/// The classes of one name, by their position among all classes.
#[derive(Default)]
struct Namesakes<'d> {
    all: Vec<usize>,
    by_file: HashMap<&'d str, Vec<usize>>,
    by_folder: HashMap<&'d str, Vec<usize>>,
}

fn file_and_folder<'d>(object: &Object<'d>) -> (&'d str, &'d str) {
    let file = object.file.map(|file| file.name()).unwrap_or_default();
    (file, file.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder))
}

pub(crate) fn lower<'d>(
    run: &mut Run<'d>,
    objects: impl Iterator<Item = Object<'d>>,
    drafts: &mut Vec<Draft<'d>>,
) {
    let (classes, pools): (Vec<_>, Vec<_>) =
        objects.partition(|object| object.kind == "EC2NodeClass");
    let lower = |object: &Object<'d>| {
        if object.budget.is_overrun() {
            return None;
        }
        Class::lower(run, *object).filter(|class| class.fits(1))
    };
    let lowered: Vec<Option<Class<'d>>> = classes.iter().map(lower).collect();
    let mut names: HashMap<String, Namesakes<'d>> = HashMap::new();
    for (index, object) in classes.iter().enumerate() {
        if object.is_patch {
            continue;
        }
        if run.purpose == Purpose::Check {
            run.results.links.classes.push((object.name(), lowered[index].is_some()));
        }
        let (namesakes, (file, folder)) =
            (names.entry(object.name()).or_default(), file_and_folder(object));
        namesakes.all.push(index);
        if classes.len() > 1 {
            namesakes.by_file.entry(file).or_default().push(index);
            namesakes.by_folder.entry(folder).or_default().push(index);
        }
    }

    let mut members = vec![Vec::new(); classes.len()];
    for pool in pools {
        let reference = pool.value.find("spec.template.spec.nodeClassRef");
        let is_ec2 = reference
            .and_then(|reference| reference.get("kind")?.as_str())
            .is_none_or(|kind| kind == "EC2NodeClass");
        let Some(name) = reference
            .filter(|_| is_ec2)
            .and_then(|reference| reference.get("name"))
            .and_then(Value::as_text)
        else {
            continue;
        };
        let Some(namesakes) = names.get(name.as_str()) else {
            run.results.links.wanted_classes.push(name.as_str().to_owned());
            if run.purpose != Purpose::Check {
                run.note(format!(
                    "NodePool {} is left out: its EC2NodeClass {} is not among the files",
                    Shown(&pool.name()),
                    Shown(name.as_str())
                ));
            }
            continue;
        };
        let (file, folder) = file_and_folder(&pool);
        match namesakes
            .by_file
            .get(file)
            .or(namesakes.by_folder.get(folder))
            .unwrap_or(&namesakes.all)
            .as_slice()
        {
            [only] => members[*only].push(pool),
            several @ [first, second, ..]
                if name.known().is_some()
                    && several.iter().any(|index| lowered[*index].is_some()) =>
            {
                let [first, second] =
                    [first, second].map(|index| file_and_folder(&classes[*index]).0);
                let message = format!(
                    "it is ambiguous which EC2NodeClass {} this NodePool means: {first} and {second} both have one",
                    Shown(name.as_str())
                );
                let severity =
                    if run.purpose == Purpose::Check { Severity::Warning } else { Severity::Error };
                let fault = Fault::new(&AMBIGUOUS_CLASS, name.span(), message)
                    .key("spec.template.spec.nodeClassRef.name");
                run.report(fault.severity(severity).help("keep the pool in the same file or folder as its class, and no namesake beside it"));
            }
            _ => {}
        }
    }
    for (class, mut pools) in
        lowered.into_iter().zip(members).filter_map(|(class, pools)| Some((class?, pools)))
    {
        let last = pools.pop();
        if !class.fits(pools.len()) {
            continue;
        }
        drafts.extend(pools.into_iter().map(|pool| class.clone().into_draft(run.cx, Some(pool))));
        drafts.push(class.into_draft(run.cx, last));
    }
}

//! User data that is written as base64 anywhere else: in what the AWS CLI prints, in a resource that
//! is not followed, or in any YAML.

use std::collections::HashMap;

use touchpaper_core::{Entry, Target, Text, Value, Variants};
use touchpaper_fleet::{
    NodeGroup, System,
    launch::{ClusterDetails, LeftToUser},
    unwrap_base64,
};
use touchpaper_format::{
    Context,
    manifest::Document,
    recognise::{folded, stem},
};
use touchpaper_format_aws::{self as aws, Kind};
use touchpaper_lang_cloudformation::{Defaults, Shape, Stack, Term};

use crate::{alternatives::Alternative, resource};

/// The keys by which the AWS CLI names what has user data.
const NAMES: [&str; 4] =
    ["LaunchTemplateName", "LaunchConfigurationName", "LaunchTemplateId", "InstanceId"];

/// A mapping with a key for user data.
struct Holder<'d> {
    name: String,
    mapping: &'d Value<'d>,
    entry: &'d Entry<'d>,
}

pub(crate) fn in_document<'d>(cx: Context<'d>, document: Document<'d>) -> Vec<NodeGroup<'d>> {
    let stack =
        Stack::new(cx.sources, cx.budget, document.value, document.tags, Defaults::Placeholders);
    let own_name = document.value.find("metadata.name").and_then(Value::as_str);
    let mut groups = Vec::new();
    for holder in holders(document.value, own_name.unwrap_or(stem(document.file_name))) {
        for mut group in holder.groups(cx, &stack) {
            group.environment = document.environment.cloned();
            if holder.entry.name() == Some("UserData") {
                add_callers_target(cx, &mut group, &holder);
            }
            groups.push(group);
        }
    }
    groups
}

pub(crate) fn in_resource<'d>(
    cx: Context<'d>,
    stack: &Stack<'d, 'd>,
    resource: &'d Entry<'d>,
) -> Vec<NodeGroup<'d>> {
    let holders = holders(resource.value(), resource.key().as_str());
    holders.iter().flat_map(|holder| holder.groups(cx, stack)).collect()
}

/// What the AWS CLI prints is for the variant or release that the caller names.
fn add_callers_target(cx: Context<'_>, group: &mut NodeGroup<'_>, holder: &Holder<'_>) {
    if cx.options.target != Target::default() && group.image.system == System::Unknown {
        group.image.system = System::Bottlerocket;
    }
    let target = cx.target(group.span, group.environment.as_ref(), group.image.target);
    if holder.mapping.get("InstanceId").is_some() {
        group.launcher = "instance";
        if target.variants().within(Variants::EKS) {
            group.launch.cluster_details = ClusterDetails::Missing(LeftToUser {
                span: group.span,
                field: "UserData",
                because: "this is all that the instance is given",
                help: "add them to the user data of what launches it",
            });
        }
    }
}

/// Those below `value`, each with a name of its own.
fn holders<'d>(value: &'d Value<'d>, name: &'d str) -> Vec<Holder<'d>> {
    let mut found = Vec::new();
    collect(value, name, &mut found);
    let mut counts = HashMap::<String, usize>::new();
    for holder in &mut found {
        let count = counts.entry(holder.name.clone()).or_default();
        *count += 1;
        if *count > 1 {
            holder.name = format!("{} ({count})", holder.name);
        }
    }
    found
}

fn collect<'d>(value: &'d Value<'d>, name: &'d str, found: &mut Vec<Holder<'d>>) {
    for item in value.as_list().unwrap_or_default() {
        collect(item, name, found);
    }
    if value.as_table().is_none() {
        return;
    }
    let name = NAMES.into_iter().find_map(|key| value.get(key)?.as_str()).unwrap_or(name);
    for entry in value.entries() {
        if is_for_user_data(entry) {
            found.push(Holder { name: name.to_owned(), mapping: value, entry });
        }
        collect(entry.value(), name, found);
    }
}

fn is_for_user_data(entry: &Entry<'_>) -> bool {
    let key = entry.key().as_str();
    // The first test spares nearly every key the second.
    key.contains(['u', 'U']) && folded(key).contains("userdata")
}

/// Other programs have such a key too, and take plain text.
fn is_encoded(term: &Term<'_>) -> bool {
    match &term.shape {
        Shape::Base64(_) => true,
        Shape::Scalar(text) => unwrap_base64(text.as_str().as_bytes()).is_some(),
        _ => false,
    }
}

impl<'d> Holder<'d> {
    fn groups(&self, cx: Context<'d>, stack: &Stack<'d, 'd>) -> Vec<NodeGroup<'d>> {
        // `describe-instance-attribute` puts it one level down.
        let given = self.entry.value().get("Value").unwrap_or(self.entry.value());
        let whole = Alternative::new(&stack.evaluate(given));
        let mut alternatives = whole.split(&|term| term.own_condition().cloned());
        alternatives.retain(|alternative| is_encoded(&alternative.terms[0]));

        let key = self.entry.key().span();
        let describe = |mut alternative: Alternative<'d>| {
            alternative.add(&stack.evaluate(self.mapping));
            let (name, fields) = (Text::new(&*self.name, key), &alternative.terms[1]);
            let mut template = resource::translate(cx.sources, Kind::LaunchTemplate, &name, fields);
            resource::add_user_data(cx.sources, &mut template, key, &alternative.terms[0]);
            let group = aws::describe(cx.sources, &template, None);
            NodeGroup { branches: alternative.branches(), ..group }
        };
        alternatives.into_iter().map(describe).collect()
    }
}

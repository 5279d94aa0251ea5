//! The node groups of a template: each group and instance, and each launch template that none uses.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Entry, Fingerprint, Text, Value};
use touchpaper_fleet::{Consequence, Digest, Impact, NodeGroup, UserData};
use touchpaper_format::Context;
use touchpaper_format_aws::{self as aws, Kind, TemplateUse, Version};
use touchpaper_lang_cloudformation::{Outcome, Resource, Shape, Stack, Term};
use touchpaper_syntax::template::{Part, edit};

use crate::{alternatives::Alternative, resource};

const OTHER_VALUES: Consequence = Consequence::new(
    Impact::Unknown,
    "it reaches only a stack whose parameters do not have their defaults",
);
const RETAINED: Consequence =
    Consequence::new(Impact::Unknown, "it leaves the stack, and its `DeletionPolicy` keeps it");

/// An entry of `Resources`.
struct Declared<'d> {
    name: &'d Text<'d>,
    kind: Kind,
    written: &'d Value<'d>,
    evaluated: Resource<'d>,
}

struct Launches<'a, 'd> {
    cx: Context<'d>,
    by_logical_id: HashMap<&'d str, &'a Declared<'d>>,
    /// The launch templates, by what their names are computed from.
    by_name: HashMap<Fingerprint, &'a Declared<'d>>,
    used: HashSet<&'d str>,
}

pub(crate) fn describe<'d>(
    cx: Context<'d>,
    stack: &Stack<'d, 'd>,
    entries: &[(&'d Entry<'d>, Kind)],
) -> Vec<NodeGroup<'d>> {
    let declare = |&(entry, kind): &(&'d Entry<'d>, Kind)| Declared {
        name: entry.key(),
        kind,
        written: entry.value(),
        evaluated: stack.resource(entry.value()),
    };
    let (templates, users): (Vec<_>, Vec<_>) =
        entries.iter().map(declare).partition(|declared| declared.kind.is_template());
    let named = templates.iter().filter_map(|template| {
        let name = template.evaluated.properties.get("LaunchTemplateName")?.fingerprint(cx.sources);
        name.is_tracked().then_some((name, template))
    });
    let mut launches = Launches {
        cx,
        by_logical_id: templates
            .iter()
            .map(|template| (template.name.as_str(), template))
            .collect(),
        by_name: named.collect(),
        used: HashSet::new(),
    };
    let mut groups: Vec<_> = users.iter().flat_map(|user| launches.groups_of(user)).collect();
    for template in &templates {
        if !launches.used.contains(template.name.as_str()) {
            groups.extend(launches.groups_of(template));
        }
    }
    groups
}

/// The terms on the way to where `properties` name a template. The last is the name, if there is one.
fn way_to_template<'t, 'd>(properties: &'t Term<'d>) -> Vec<&'t Term<'d>> {
    let ways: [&[&str]; 3] = [
        &["LaunchTemplate"],
        &["MixedInstancesPolicy", "LaunchTemplate", "LaunchTemplateSpecification"],
        &["LaunchConfigurationName"],
    ];
    let mut terms = vec![properties];
    let way = ways.into_iter().find(|way| properties.get(way[0]).is_some()).unwrap_or_default();
    for key in way {
        let Some(next) = terms[terms.len() - 1].get(key) else { break };
        terms.push(next);
    }
    terms
}

/// What names the template in a `choice` of one.
fn name_in<'t, 'd>(choice: &'t Term<'d>) -> &'t Term<'d> {
    let keys = ["Id", "LaunchTemplateId", "Name", "LaunchTemplateName"];
    keys.into_iter().find_map(|key| choice.get(key)).unwrap_or(choice)
}

impl<'a, 'd> Launches<'a, 'd> {
    fn groups_of(&mut self, owner: &Declared<'d>) -> Vec<NodeGroup<'d>> {
        let by_template = Alternative::new(&owner.evaluated.properties).split(&|properties| {
            let way = way_to_template(properties);
            let mut terms = way.iter().copied().chain(way[1..].last().map(|last| name_in(last)));
            terms.find_map(|term| term.own_condition().cloned())
        });
        let mut groups = Vec::new();
        for mut alternative in by_template {
            let template = self.template_of(owner, &alternative.terms[0]);
            if let Some(template) = template {
                self.used.insert(template.name.as_str());
                alternative.add(&template.evaluated.properties);
            }
            for alternative in alternative.split_launch() {
                let weight = alternative.terms.iter().map(Term::weight).sum();
                if !self.cx.budget.spend(weight, owner.name.span()) {
                    return groups;
                }
                groups.push(self.group(owner, template, &alternative));
            }
        }
        groups
    }

    fn choice_of<'t>(owner: &Declared<'d>, properties: &'t Term<'d>) -> Option<&'t Term<'d>> {
        way_to_template(properties)[1..].last().copied().filter(|_| !owner.kind.is_template())
    }

    fn template_of(&self, owner: &Declared<'d>, properties: &Term<'d>) -> Option<&'a Declared<'d>> {
        let name = name_in(Self::choice_of(owner, properties)?);
        match &name.shape {
            Shape::Reference { resource, .. } => self.by_logical_id.get(resource.as_str()).copied(),
            _ => self.by_name.get(&name.fingerprint(self.cx.sources)).copied(),
        }
    }

    fn group(
        &self,
        owner: &Declared<'d>,
        template: Option<&Declared<'d>>,
        alternative: &Alternative<'d>,
    ) -> NodeGroup<'d> {
        let sources = self.cx.sources;
        let translate =
            |own: &Declared<'d>, term| resource::translate(sources, own.kind, own.name, term);
        let mut own = translate(owner, &alternative.terms[0]);
        let key = Text::new("UpdatePolicy", owner.name.span());
        resource::add(sources, &mut own, &key, &owner.evaluated.update_policy);
        let its_template =
            template.zip(alternative.terms.get(1)).map(|(own, term)| translate(own, term));
        let uses = Self::choice_of(owner, &alternative.terms[0]).map(|choice| TemplateUse {
            template: its_template.as_ref(),
            identity: match template {
                Some(template) => Digest::of(template.name.as_str()),
                None => self.digest(name_in(choice)),
            },
            version: self.version(choice, template),
        });

        let mut group = aws::describe(sources, &own, uses);
        group.branches = alternative.branches();
        group.condition = match &owner.evaluated.exists {
            Outcome::Known(true) => None,
            // A stack with other parameters has it.
            Outcome::Known(false) => Some(Digest::of("not by default")),
            Outcome::Open(condition) => Some(Digest::of_condition(condition)),
        };
        let ruled_out = [owner].into_iter().chain(template).map(|own| own.evaluated.ruled_out);
        let ruled_out = Digest::of_all(ruled_out.map(digest_of_ruled_out));
        group.delivery.watch("what the defaults rule out", Some(ruled_out), OTHER_VALUES);
        if owner.written.get("DeletionPolicy").and_then(Value::as_str) == Some("Retain") {
            group.delivery.on_removal = RETAINED;
        }
        note_unfilled(&mut group);
        group
    }

    fn digest(&self, term: &Term<'d>) -> Digest {
        Digest::of_all(Digest::of_value(self.cx.sources, &term.to_value(self.cx.sources)))
    }

    fn version(&self, choice: &Term<'d>, template: Option<&Declared<'d>>) -> Version {
        // CloudFormation never moves a template's default version.
        let default = Version::Fixed(Digest::of("$Default"));
        let Some(version) = choice.get("Version") else {
            let is_specification = matches!(choice.shape, Shape::Map(_));
            return if is_specification { default } else { Version::Newest };
        };
        let own_attribute = match &version.shape {
            Shape::Reference { resource, attribute, .. }
                if template.is_some_and(|template| template.name.as_str() == resource) =>
            {
                attribute.clone()
            }
            _ => None,
        };
        match (own_attribute.as_deref(), version.known_text().as_deref()) {
            (Some("LatestVersionNumber"), _) => Version::Newest,
            (Some("DefaultVersionNumber"), _) | (_, Some("$Default")) => default,
            (_, Some("$Latest")) => Version::Floating,
            (_, Some(number)) => Version::Fixed(Digest::of(number)),
            (_, None) => Version::Unknown(self.digest(version)),
        }
    }
}

/// As a known value, so that the reason for a change to it is its own.
fn digest_of_ruled_out(ruled_out: Fingerprint) -> Digest {
    if ruled_out.is_tracked() { Digest::of(ruled_out) } else { Digest::unknown(ruled_out) }
}

/// Has an error that a `${…}` causes say that nothing fills it in.
fn note_unfilled(group: &mut NodeGroup<'_>) {
    let UserData::Written(written) = &group.user_data else { return };
    edit::rewrite(&written.parts, &mut |text, span, _| -> Vec<Part<'_>> {
        if text.contains("${") {
            group
                .diagnostics
                .unfilled
                .push((span, "only `Fn::Sub` does, so wrap the text in that"));
        }
        Vec::new()
    });
}

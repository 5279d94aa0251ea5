//! From the arguments of AWS's resources to the node group that they launch.

use touchpaper_core::{Fingerprint, Span, Text};
use touchpaper_files::Unreadable;
use touchpaper_fleet::{Consequence, Digest, Impact, NodeGroup, System, UserData};
use touchpaper_format_aws::{self as aws, Kind, Resource, TemplateUse, Tool, Version};
use touchpaper_lang_terraform::{Field, Instance, Shape, Term};

use super::{
    ami_type,
    cases::{Case, Choices},
    taints,
};
use crate::{
    search::Search,
    terms::{self, Arguments, image},
};

/// The arguments that hold user data.
const USER_DATA: [&str; 2] = ["user_data_base64", "user_data"];

const MAY_TRIGGER: Consequence =
    Consequence::new(Impact::Unknown, "Terraform may recreate the resource for that");

/// A resource, with its arguments under the AWS provider's names.
#[derive(Clone)]
pub(crate) struct Declared<'s> {
    pub(crate) kind: Kind,
    pub(crate) address: String,
    pub(crate) span: Span,
    pub(crate) arguments: Arguments<'s>,
    pub(crate) region: Option<Term<'s>>,
    /// Its `ignore_changes`.
    pub(crate) ignored: Vec<Vec<String>>,
    /// Its `replace_triggered_by`.
    pub(crate) triggers: Option<Term<'s>>,
}

/// How a group or an instance uses a launch template.
#[derive(Clone)]
pub(crate) struct Uses<'s> {
    /// The template, if the source has it.
    pub(crate) template: Option<Declared<'s>>,
    pub(crate) identity: Digest,
    pub(crate) version: Version,
}

impl<'s> Declared<'s> {
    /// One that the block of `instance` makes, with no arguments yet.
    pub(crate) fn new(search: &mut Search<'_, 's>, kind: Kind, instance: &Instance) -> Self {
        Self {
            kind,
            address: instance.address(),
            span: instance.span,
            arguments: Arguments::default(),
            region: search.evaluator.region(instance),
            ignored: search.evaluator.ignored_changes(instance),
            triggers: search.evaluator.replace_triggers(instance),
        }
    }

    pub(crate) fn in_case(&self, case: &Case) -> Self {
        Self { arguments: case.narrow_all(&self.arguments), ..self.clone() }
    }

    fn user_data(&self) -> Option<(&'static str, &Field<'s>)> {
        let given = |name| Some((name, self.arguments.field(name)?));
        USER_DATA.into_iter().filter_map(given).find(|(_, field)| !field.value.is_empty())
    }

    fn own_image(&self) -> Option<&Term<'s>> {
        self.arguments.get("image_id").or(self.arguments.get("ami"))
    }

    /// What makes cases of it and its template.
    pub(crate) fn choices<'a>(&'a self, uses: Option<&'a Uses<'s>>) -> Choices<'a, 's> {
        let both = || [self].into_iter().chain(uses.and_then(|uses| uses.template.as_ref()));
        let given = |names: &[&str]| -> Vec<_> {
            let in_one = |own: &'a Self| names.iter().filter_map(|name| own.arguments.get(name));
            both().flat_map(in_one).collect()
        };
        Choices {
            user_data: given(&USER_DATA).into_iter().find(|text| !text.is_empty()),
            image: given(&["image_id", "ami", "ami_type"]),
            registered: given(&["labels", "taint"]),
            disks: given(&["block_device_mappings", "root_block_device"]).pop(),
            size: both().map(|own| own.arguments.size()).sum(),
        }
    }

    fn resource(&self, search: &Search<'_, 's>) -> Resource<'s> {
        let sources = search.cx.sources;
        let mut resource = Resource::new(Tool::Terraform, self.kind, &self.address, self.span);
        for (name, field) in self.arguments.iter().filter(|(_, field)| !is_hollow(&field.value)) {
            let digest = image::digest_of_lookup(sources, &field.value)
                .unwrap_or_else(|| terms::digest(sources, &field.value));
            let name = Text::new(name.to_owned(), field.key);
            resource.set(name, terms::value(sources, &field.value), digest);
        }
        match self
            .user_data()
            .map(|(name, at)| (name, at.key, terms::user_data(sources, &at.value)))
        {
            Some((name, key, Ok(written))) => resource.set_user_data(name, key, written),
            Some((.., Err(unknown))) => resource.set_unknown_user_data(unknown),
            None => {}
        }
        if self.kind == Kind::ManagedGroup && self.arguments.lacks("capacity_type") {
            let default = Term::word("ON_DEMAND", self.span);
            let (value, digest) =
                (terms::value(sources, &default), terms::digest(sources, &default));
            resource.set(Text::new("capacity_type", self.span), value, digest);
        }
        resource.image = self.own_image().map(image::of_id);
        resource.region = self.region.as_ref().and_then(terms::known_text);
        let wholly_ignored = self.ignored.iter().filter(|path| path.len() == 1);
        resource.ignored = wholly_ignored.flatten().cloned().collect();
        resource
    }
}

impl Uses<'_> {
    pub(crate) fn in_case(&self, case: &Case) -> Self {
        Self { template: self.template.as_ref().map(|own| own.in_case(case)), ..*self }
    }
}

/// The provider takes an empty string, list or map as left out.
pub(crate) fn is_hollow(term: &Term<'_>) -> bool {
    match &term.shape {
        Shape::List(items) => items.iter().all(Term::is_absent),
        Shape::Object(object) => !object.is_open() && object.values().all(Term::is_null),
        _ => term.is_empty(),
    }
}

/// The node group of `owner`. What still depends on a condition in its arguments is unknown.
pub(crate) fn describe<'s>(
    search: &mut Search<'_, 's>,
    owner: &Declared<'s>,
    uses: Option<&Uses<'s>>,
) -> NodeGroup<'s> {
    let sources = search.cx.sources;
    let template = uses.and_then(|uses| uses.template.as_ref());
    let resource = template.map(|template| template.resource(search));
    let uses = uses.map(|uses| TemplateUse {
        template: resource.as_ref(),
        identity: uses.identity,
        version: uses.version,
    });
    let mut group = aws::describe(sources, &owner.resource(search), uses);
    if let Some(ami_type) = owner.arguments.get("ami_type")
        && group.image.system == System::Unknown
    {
        group.image = image::of_ami_type(ami_type, None, None);
    }

    group
        .diagnostics
        .faults
        .extend(owner.arguments.get("ami_type").and_then(ami_type::check_spelling));
    group.image.floats |=
        owner.arguments.get("release_version").is_some_and(|release| image::of_id(release).floats);

    let region = owner.region.as_ref().map(|region| terms::digest(sources, region));
    let region = region.unwrap_or(Digest::unknown(Fingerprint::of("the provider's region")));
    group.delivery.watch("the region", Some(region), Consequence::UNDECLARED);
    let triggers = [Some(owner), template].into_iter().filter_map(|own| own?.triggers.as_ref());
    let triggers = triggers.map(|list| terms::digest(sources, list)).reduce(Digest::and);
    group.delivery.watch("what `replace_triggered_by` names", triggers, MAY_TRIGGER);

    if let Some((_, field)) = owner.user_data().or_else(|| template?.user_data()) {
        finish_user_data(search, &mut group, &field.value);
    }
    if let Some(taints) = owner.arguments.get("taint") {
        taints::check_shared_effects(sources, &mut group, taints);
    }
    group
}

/// Adds what the text of `given` alone does not show.
fn finish_user_data<'s>(search: &mut Search<'_, 's>, group: &mut NodeGroup<'s>, given: &Term<'s>) {
    const GZIP_IN_BASE64: &str = "H4sI";
    let mut from_spec = None;
    if let UserData::Written(written) = &mut group.user_data
        && let Some(diagnostics) = search.own_results.fill_in(written)
    {
        group.diagnostics.absorb(diagnostics);
        from_spec = Some(Digest::of_table(search.cx.sources, &written.added));
    }
    let unseen = match &group.user_data {
        UserData::Written(_) if from_spec.is_some() => from_spec,
        // Its parts show neither what a loop depends on, nor that they are only a guess.
        UserData::Written(_) if !given.is_known() => {
            Some(Digest::unknown(given.digest(search.cx.sources).unknowns))
        }
        // One text can be compressed to other bytes, and it is the bytes that make a new version.
        UserData::Written(_) => {
            given.constant().filter(|literal| literal.starts_with(GZIP_IN_BASE64)).map(Digest::of)
        }
        UserData::Unknown(unknown) => {
            let is_refused = unknown.reason() == Unreadable::OutOfReach.reason();
            if is_refused && group.image.system == System::Unknown {
                search.found.diagnostics.unknowns.push(*unknown);
            }
            None
        }
        UserData::None | UserData::Generated(_) => None,
    };
    group.delivery.watch_trigger("the user data", unseen, group.delivery.on_user_data);
}

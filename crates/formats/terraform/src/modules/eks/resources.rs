//! The launch template and the group that the module makes.

use touchpaper_core::Fingerprint;
use touchpaper_fleet::{Consequence, Impact};
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Field, Object, Shape, Term};

use super::{
    cluster,
    group::{
        CLOUD_INIT, FRAGMENT, Group, RELEASE, SCRIPTS, TEMPLATE, V19, V21, WANTS_HEADER,
        WANTS_LATEST,
    },
    selection::{Selection, Template},
    tables,
    user_data::Document,
};
use crate::{
    launch::{self, Templates, Uses},
    modules::{
        source::EksPart,
        translation::{HARMLESS, To, Translation, UNUSED},
    },
    search::Search,
    terms::Arguments,
};

const PIN_IGNORED: Consequence =
    Consequence::new(Impact::None, "the module looks up the latest release instead");

impl<'s> Group<'_, 's> {
    pub(super) fn translate(
        &self,
        search: &mut Search<'_, 's>,
        selection: &Selection,
        document: Option<&Document<'s>>,
        templates: &mut Templates,
    ) -> (Translation<'s>, Option<Uses<'s>>) {
        let kind =
            if self.part == EksPart::Managed { Kind::ManagedGroup } else { Kind::AutoScalingGroup };
        let given = self.with_defaults(search);
        let mut translation = Translation::new(search, self.call, kind, given, &tables::DEFAULTS);
        (translation.group.address, translation.group.span) = (self.address.clone(), self.span);
        translation.declare(&tables::HARMLESS_TO_GROUP, HARMLESS);
        if self.part == EksPart::Managed {
            self.translate_managed(&mut translation);
        } else {
            self.translate_self_managed(&mut translation);
        }
        self.translate_user_data(&mut translation, selection, document);
        let uses = self.translate_template(search, &mut translation, templates);

        let shared = self.call.given.iter().filter(|(name, _)| cluster::is_shared(name));
        for (name, field) in shared.filter(|_| self.inherited.is_some()) {
            let short =
                name.strip_prefix("cluster_").filter(|short| *short != "tags").unwrap_or(name);
            translation.watch(
                format!("the cluster's `{short}`"),
                &field.value,
                cluster::on_cluster(name),
            );
        }
        (translation, uses)
    }

    /// The arguments, with the defaults that differ between versions and in the shapes of the resources.
    fn with_defaults(&self, search: &mut Search<'_, 's>) -> Arguments<'s> {
        let (mut given, source) = (self.given.clone(), self.source());
        let word = |word: &str| Term::word(word, source);
        let block = |fields: &[(&str, &str)]| {
            let mut block = Object::default();
            fields.iter().for_each(|(name, value)| block.set(name, word(value)));
            Term::leaf(Shape::Object(block), source)
        };
        let (hop_limit, monitoring) =
            if self.version() >= V21 { ("1", "false") } else { ("2", "true") };
        let metadata = [
            ("http_endpoint", "enabled"),
            ("http_put_response_hop_limit", hop_limit),
            ("http_tokens", "required"),
        ];
        given.fill("metadata_options", block(&metadata));
        given.fill("enable_monitoring", word(monitoring));
        given.fill("update_launch_template_default_version", word("true"));
        if self.part == EksPart::SelfManaged && self.version() >= V19 {
            given.fill("instance_refresh", block(&[("strategy", "Rolling")]));
        }
        if let Some(version) = given.0.fields.remove("cluster_version") {
            given.fill("kubernetes_version", version.value);
        }
        for name in ["block_device_mappings", "taints"] {
            if let Some(field) = given.0.fields.get_mut(name) {
                field.value = search.members(&field.value);
            }
        }
        let tags = ["tags", "launch_template_tags"].map(|name| given.0.fields.remove(name));
        let tags: Vec<_> = tags.into_iter().flatten().map(|field| field.value).collect();
        let merged = search.evaluator.merge(&tags, source);
        given.0.set("tags", search.evaluator.make(Shape::Object(merged), source, Vec::new()));
        given
    }

    fn translate_managed(&self, translation: &mut Translation<'s>) {
        translation.pass_all(To::Group, &tables::MANAGED);
        let makes_role = translation.switch("create_iam_role", true);
        let made_role = &["iam_role_name", "iam_role_path", "iam_role_use_name_prefix"];
        translation.pass_if(makes_role, To::Group, ("node_role_arn", made_role));
        translation.pass_if(
            makes_role.map(|it| !it),
            To::Group,
            ("node_role_arn", &["iam_role_arn"]),
        );
        translation.pass_if(self.passes_disk_size(), To::Group, ("disk_size", &["disk_size"]));

        let has_stock_image = self.has_own_image().map(|it| !it);
        translation.pass_if(has_stock_image, To::Group, ("ami_type", &["ami_type"]));
        translation.pass_if(has_stock_image, To::Group, ("version", &["kubernetes_version"]));
        match (has_stock_image, self.wants_latest()) {
            (Some(false), _) => translation.declare(&[RELEASE, WANTS_LATEST], UNUSED),
            (Some(true), Some(true)) => {
                let latest = Term::unknown(self.source(), Fingerprint::of("the latest release"));
                translation.set(
                    To::Group,
                    "release_version",
                    Field { key: latest.span, value: latest },
                );
                translation.take(WANTS_LATEST);
                translation.declare(&[RELEASE], PIN_IGNORED);
            }
            (Some(true), Some(false)) => {
                translation.pass(To::Group, ("release_version", &[RELEASE]));
                translation.take(WANTS_LATEST);
            }
            _ => {}
        }
    }

    /// Whether a managed group's `disk_size` reaches EKS, if that is known.
    pub(super) fn passes_disk_size(&self) -> Option<bool> {
        if self.version() >= V19 {
            return self.given.flag("use_custom_launch_template", true).map(|it| !it);
        }
        let names_one = self.own("launch_template_name").is_some_and(|name| !name.value.is_empty());
        self.given.flag("create_launch_template", true).map(|creates| !creates && !names_one)
    }

    fn translate_self_managed(&self, translation: &mut Translation<'s>) {
        translation.pass_all(To::Group, &tables::SELF_MANAGED);
        let is_mixed = translation.switch("use_mixed_instances_policy", false);
        translation.pass_if(
            is_mixed,
            To::Group,
            ("mixed_instances_policy", &["mixed_instances_policy"]),
        );
        if self.has_launch_template() {
            let has_stock_image = self.has_own_image().map(|it| !it);
            translation.pass_if(
                has_stock_image,
                To::Template,
                ("image_id", &["ami_type", "kubernetes_version"]),
            );
        }
    }

    fn translate_user_data(
        &self,
        translation: &mut Translation<'s>,
        selection: &Selection,
        document: Option<&Document<'s>>,
    ) {
        if let Some(document) = document {
            let field = Field { key: document.text.span, value: document.text.clone() };
            translation.set(To::Template, "user_data", field);
        }
        let is_seen = selection.template == Template::Bottlerocket
            && self.has_header().is_some()
            && (self.given.lacks(TEMPLATE) || self.own_template().is_some());
        if is_seen && self.has_launch_template() {
            // They are compared through the text that they make, if they make any.
            let others = [FRAGMENT, TEMPLATE, WANTS_HEADER, "platform"];
            for name in others.into_iter().chain(SCRIPTS).chain(CLOUD_INIT).chain(tables::HEADER) {
                translation.take(name);
            }
        }
    }

    fn translate_template(
        &self,
        search: &mut Search<'_, 's>,
        translation: &mut Translation<'s>,
        templates: &mut Templates,
    ) -> Option<Uses<'s>> {
        let sources = search.cx.sources;
        translation.switch("create_launch_template", true);
        let is_custom = self.part != EksPart::Managed
            || translation.switch("use_custom_launch_template", true) != Some(false);
        let version = translation.take("launch_template_version").map(|field| field.value);
        translation.pass_all(To::Template, &tables::TEMPLATE);
        if self.part == EksPart::SelfManaged {
            translation.pass_all(To::Template, &tables::SELF_MANAGED_TEMPLATE);
        }
        if self.lacks_launch_template().is_none() {
            let arguments = &translation.template.arguments;
            return Some(translation.own_template(match &version {
                Some(version) => launch::version_of(sources, Some(version), Some(arguments)),
                None => launch::default_version(sources, arguments, Version::Newest),
            }));
        }
        let user_data = [
            &[FRAGMENT, TEMPLATE, WANTS_HEADER, "platform"][..],
            &SCRIPTS,
            &CLOUD_INIT,
            &tables::HEADER,
        ];
        translation.declare(&user_data.concat(), UNUSED);
        let id = match translation.take("launch_template_id") {
            None if self.version() < V19 => self.own("launch_template_name").cloned(),
            id => id,
        };
        let id = id.filter(|id| is_custom && !id.value.is_empty())?;
        Some(templates.used_by(search, self.call.instance, &id.value, version.as_ref()))
    }
}

//! The user data that the module makes for one node group, and what tells the node of its cluster.

use touchpaper_core::{Fingerprint, Gzip};
use touchpaper_fleet::{
    Digest, Fact, LaunchValue, NodeGroup, System, UserData,
    launch::{ClusterDetails, LeftToUser, MadeFor, Writer},
    user_data::{Carrier, Header},
};
use touchpaper_lang_terraform::{Field, Object, Shape, Term, parts};
use touchpaper_syntax::template::Part;

use super::{
    group::{FRAGMENT, Group, SCRIPTS, TEMPLATE, WANTS_HEADER},
    selection::{Selection, Template},
    tables::HEADER,
};
use crate::{fragment::HEADER_KEYS, modules::source::EksPart, search::Search, terms};

const HEADER_HELP: &str = "the module writes `[settings.kubernetes]` and the cluster's details first: \
    put your other keys of that table at the very start, with no header, and leave those details out";
const OWN_RESULT_HELP: &str =
    "use `result.eks_module_fragment`, which can follow a `[settings.kubernetes]` header";

/// The text that the module puts into the launch template.
pub(super) struct Document<'s> {
    pub(super) text: Term<'s>,
    carrier: Carrier,
}

impl<'s> Group<'_, 's> {
    /// It has none of ours if the template or the image is another system's.
    pub(super) fn document(
        &self,
        search: &mut Search<'_, 's>,
        selection: &Selection,
    ) -> Option<Document<'s>> {
        let is_other = matches!(selection.template, Template::Other(_))
            || selection.image.system == System::Other;
        if is_other || self.lacks_launch_template().is_some() {
            return None;
        }
        let mut carrier = Carrier { is_fragment: true, ..Carrier::default() };
        if let Some(path) = self.own_template() {
            return Some(Document { text: self.fill_own_template(search, path), carrier });
        }
        let all = Term::leaf(Shape::Object(self.given.0.clone()), self.span);
        let fragment = search.evaluator.field(&all, FRAGMENT, self.span);
        let has_header =
            self.has_header().filter(|_| self.given.get(TEMPLATE).is_none_or(Term::is_empty));
        carrier.may_follow_header = has_header.is_none();
        if has_header != Some(true) {
            return (!fragment.is_empty()).then_some(Document { text: fragment, carrier });
        }
        let own = match terms::user_data(search.cx.sources, &fragment) {
            Ok(written) => written.parts,
            Err(unknown) => vec![Part::Hole(search.cx.sources.unknown(unknown))],
        };
        let is_ours = terms::looks_like_settings(search.cx.registry, &fragment, true);
        if selection.image.system == System::Unknown && !is_ours {
            return None;
        }
        let header = self.header();
        let help = if search.own_results.is_in(&own) { OWN_RESULT_HELP } else { HEADER_HELP };
        carrier.header = Some(Header { length: header.len(), help });
        let mut text = Shape::Text([vec![parts::supplied(&header, self.source())], own].concat());
        if fragment.alternatives().iter().any(|way| way.is_default) {
            // Nothing says what may take the place of a default, so it never counts as unchanged.
            text = Shape::Default(Term::leaf(text, fragment.span));
        }
        let span = fragment.span;
        Some(Document { text: search.evaluator.make(text, span, vec![fragment]), carrier })
    }

    /// What the cluster's details are computed from.
    fn cluster(&self, search: &Search<'_, 's>) -> Fingerprint {
        let given = HEADER.into_iter().filter_map(|name| self.given.get(name));
        given.fold(Fingerprint::of(()), |all, value| all.and(value.fingerprint(search.cx.sources)))
    }

    fn header(&self) -> String {
        let keys = &HEADER_KEYS[..if self.writes_dns() { 4 } else { 3 }];
        let lines: String = keys.iter().map(|key| format!("{key} = \"\"\n")).collect();
        format!("[settings.kubernetes]\n{lines}")
    }

    fn writes_dns(&self) -> bool {
        self.version() >= [20, 8, 3]
    }

    /// Says how `document` reaches the nodes of `group`. The module encodes it, and cannot compress it.
    pub(super) fn describe_way(
        &self,
        search: &Search<'_, 's>,
        document: &Document<'s>,
        group: &mut NodeGroup<'s>,
    ) {
        let UserData::Written(written) = &mut group.user_data else { return };
        written.carrier = document.carrier;
        (written.base64_field, written.gzip) = (None, Gzip::NotBy("the EKS module"));
        if document.carrier.header.is_none() {
            return;
        }
        let facts = &search.cx.options.facts;
        written.added.merge(facts.settings().finish().0, &mut |_, _, _| ());
        Fact::ClusterName.need(facts.cluster_name.as_ref(), &mut group.missing_facts);
        Fact::ApiServer.need(facts.api_server.as_ref(), &mut group.missing_facts);
        Fact::ClusterCa.need(facts.cluster_ca.as_ref(), &mut group.missing_facts);
        group.launch_values.extend(group.missing_facts.iter().copied().map(LaunchValue::from));
        if self.writes_dns() {
            let reason = "the module works it out from the cluster's service range";
            group.launch_values.push(LaunchValue::new("kubernetes.cluster-dns-ip", None, reason));
        }
        let cluster = Some(Digest::unknown(self.cluster(search)));
        group.delivery.watch("the cluster in the user data", cluster, group.delivery.on_user_data);
    }

    /// The group's own template takes the place of the module's, header and all.
    fn fill_own_template(&self, search: &mut Search<'_, 's>, path: &Field<'s>) -> Term<'s> {
        let unseen = self.given.0.rest.into_iter().fold(self.cluster(search), Fingerprint::and);
        let mut variables = Object::open(unseen);
        for name in [FRAGMENT].into_iter().chain(SCRIPTS).filter(|name| !self.given.may_hide(name))
        {
            let empty = Term::leaf(Shape::Text(Vec::new()), self.source());
            variables.set(name, self.given.get(name).cloned().unwrap_or(empty));
        }
        if let Some(wanted) = self.has_header() {
            variables.set(WANTS_HEADER, Term::leaf(Shape::Boolean(wanted), self.source()));
        }
        let variables = search.evaluator.make(Shape::Object(variables), self.source(), Vec::new());
        let document = search.evaluator.template_file(&path.value, &variables, path.key);
        document.claim();
        document
    }

    pub(super) fn cluster_details(&self, selection: &Selection) -> ClusterDetails {
        let is_seen = selection.template == Template::Bottlerocket && self.given.lacks(TEMPLATE);
        let is_managed = self.part == EksPart::Managed;
        match (self.has_header().filter(|_| is_seen), self.given.field("ami_id")) {
            (Some(_), _) if is_managed && self.has_own_image() == Some(false) => {
                ClusterDetails::MergedByEks(Writer::User)
            }
            (Some(true), _) => ClusterDetails::FromLauncher,
            (Some(false), Some(id))
                if self.has_launch_template() && self.has_own_image() == Some(true) =>
            {
                ClusterDetails::Missing(LeftToUser {
                    span: id.key,
                    field: "ami_id",
                    because: "EKS adds nothing to a group with its own `ami_id`",
                    help: "add `enable_bootstrap_user_data = true`",
                })
            }
            _ => ClusterDetails::Unknown,
        }
    }

    /// The system of the text that the module certainly sends, where its image may be another's. A
    /// fragment that is lost with the wrong template is reported as that.
    pub(super) fn made_for(&self, selection: &Selection) -> Option<MadeFor> {
        let mut selectors = ["ami_type", "platform", "ami_id"].into_iter();
        let (field, selector) = selectors.find_map(|name| Some((name, self.given.field(name)?)))?;
        let is_sent = self.given.lacks(TEMPLATE) && self.has_launch_template();
        let (system, help) = match selection.template {
            Template::Other(cause) if self.given.lacks(FRAGMENT) && self.sends_own_text() => {
                (System::Other, format!("{}: {}", self.explain(cause), self.remedy(cause)))
            }
            Template::Bottlerocket if is_sent && self.has_own_image() == Some(true) => (
                System::Bottlerocket,
                "choose a Bottlerocket image, or the `ami_type` of this one".into(),
            ),
            _ => return None,
        };
        Some(MadeFor { system, span: selector.key, field: field.to_owned(), help })
    }
}

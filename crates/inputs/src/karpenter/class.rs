//! An EC2NodeClass, and the node that it makes with a pool.

use touchpaper_core::{
    Entry, Fault, Gzip, Overlap, Settings, Source, Table, Target, Value, Variant, Variants, rules,
};
use touchpaper_kubernetes::Cluster;
use touchpaper_syntax::{toml::Version, yaml};

use super::{
    image::{self, Image},
    kubelet, pool, user_data,
};
use crate::{
    Fact, Late,
    draft::Draft,
    fields::{Fields, Map, overridden},
    manifests::{Object, budget},
    raw::{self, Carrier},
    rules::NO_EFFECT,
    run::{Context, Run},
};

const USER_DATA: &str = "spec.userData";
const RAID0_COMMAND: &str = "000-mount-instance-storage";

#[derive(Clone)]
pub(super) struct Class<'d> {
    object: Object<'d>,
    image: Image,
    user_data: Option<Source<'d>>,
    /// What Karpenter keeps of `userData`, with what the class itself adds.
    settings: Table<'d>,
    faults: Vec<Fault>,
    late: Vec<Late>,
    lacks: Vec<Fact>,
    has_gaps: bool,
    unchecked: usize,
}

impl<'d> Class<'d> {
    /// `None` for another operating system.
    pub(super) fn lower(run: &Run<'d>, object: Object<'d>) -> Option<Self> {
        let (cx, spec) = (run.cx, Map(object.value.get("spec")));
        let mut fields = Fields::new(cx.sources);
        let looks_like_ours = || {
            spec.get("userData").and_then(Value::as_text).is_some_and(|text| {
                run.is_user_data(text.as_str())
                    && !crate::recognise::is_for_another_os(text.as_str())
            })
        };
        let image = image::select(&mut fields, spec, looks_like_ours)?;
        fields.no_typos(
            spec,
            &["amiFamily", "amiSelectorTerms", "instanceStorePolicy", "kubelet", "userData"],
        );

        let user_data = fields.text(spec, "userData").map(|text| yaml::embed(cx.sources, &text));
        let version = if image.is_custom { Version::V1_0 } else { Version::V1_1 };
        let carrier =
            Carrier { is_fragment: !image.is_custom, field: Some(USER_DATA), ..Carrier::default() };
        let mut reading =
            user_data.map(|source| raw::read(cx, source, version, carrier)).unwrap_or_default();
        explain_folding(cx, spec, &mut reading.faults);
        let mut class = Self {
            object,
            image,
            user_data,
            settings: reading.settings,
            faults: reading.faults,
            late: Vec::new(),
            lacks: Vec::new(),
            has_gaps: reading.has_gaps || object.has_gaps,
            unchecked: reading.unchecked,
        };
        if image.is_custom {
            if let Some(entry) = spec.filled("kubelet") {
                let message = "with `amiFamily: Custom`, Karpenter plans with `kubelet` but does not put it in the user data";
                fields.report(
                    Fault::at_key(&NO_EFFECT, entry, message)
                        .help("set the same values in `userData`"),
                );
            }
        } else {
            class.faults.extend(user_data::filter(cx, image.release, &mut class.settings));
            class.add_own_settings(cx, &mut fields, spec);
        }
        class.unchecked += fields.unchecked;
        class.faults.extend(fields.finish("", object.value));
        Some(class)
    }

    fn add_own_settings(&mut self, cx: Context<'d>, fields: &mut Fields<'_>, spec: Map<'d>) {
        let facts = &cx.options.facts;
        let mut added = Settings::default();
        added.report_at(self.object.span());
        let cluster =
            Draft::need(&mut self.lacks, Fact::ClusterName, facts.cluster_name.as_deref())
                .into_iter()
                .fold(Cluster::default(), Cluster::name);
        let cluster = Draft::need(&mut self.lacks, Fact::ApiServer, facts.api_server.as_deref())
            .into_iter()
            .fold(cluster, Cluster::api_server);
        added.add(
            Draft::need(&mut self.lacks, Fact::ClusterCa, facts.cluster_ca.as_deref())
                .into_iter()
                .fold(cluster, Cluster::ca),
        );
        let replaced = kubelet::lower(fields, spec, &mut added, &mut self.late);
        if let Some(policy) =
            spec.get("instanceStorePolicy").filter(|policy| policy.as_str() == Some("RAID0"))
        {
            added.set_each(
                "bootstrap-commands",
                [(touchpaper_core::Text::new(RAID0_COMMAND, policy.span()), self.raid0_command())],
            );
        }
        let (added, _) = added.finish();

        if let Some(own) = self.settings.get_mut("kubernetes").and_then(Value::as_table_mut) {
            let by = |key: &str| added.get("kubernetes")?.get(key);
            for key in ["cluster-name", "api-server", "cluster-certificate"] {
                self.faults.extend(overridden(
                    own,
                    key,
                    by(key),
                    "Karpenter writes the cluster's own",
                    "remove it",
                ));
            }
            for (field, key) in replaced {
                if own.get(key).is_some() {
                    let winner = match by(key) {
                        Some(_) => format!("`spec.kubelet.{field}` replaces it"),
                        None => "Karpenter replaces it at launch".to_owned(),
                    };
                    self.faults.extend(overridden(
                        own,
                        key,
                        by(key),
                        &winner,
                        &format!("set it in `spec.kubelet.{field}` only"),
                    ));
                }
            }
        }
        self.settings.merge(added, &mut |path, old, new| {
            self.faults
                .extend(Overlap::Override.fault(path, old, new).filter(|_| !path.is_empty()));
        });
    }

    fn raid0_command(&self) -> Table<'d> {
        let storage = |arguments: &[&'static str]| {
            Value::list(["apiclient", "ephemeral-storage"].iter().chain(arguments).copied())
        };
        let folders =
            ["bind", "--dirs", "/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"];
        let bind = storage(if self.image.binds_by_default { &folders[..1] } else { &folders });
        let fields = [
            ("commands", Some(Value::list([storage(&["init"]), bind]))),
            ("essential", Some(true.into())),
            ("mode", Some("always".into())),
        ];
        Table::of(self.object.span(), fields)
    }

    /// Counts this many copies of it, and says whether its file has room for them.
    pub(super) fn fits(&self, copies: usize) -> bool {
        let weight = || budget::node_weight([&self.settings]) + budget::fault_weight(&self.faults);
        copies == 0 || self.object.budget.spend(weight().saturating_mul(copies), self.object.span())
    }

    pub(super) fn into_draft(mut self, cx: Context<'d>, pool: Option<Object<'d>>) -> Draft<'d> {
        let written = self.user_data.map(Source::text);
        let mut draft = Draft { written, ..Draft::default() };
        draft.delivery.gzip = Gzip::NotBy("Karpenter");
        if self.image.is_custom {
            draft.delivery.verbatim = Some(written.unwrap_or_default());
        } else {
            let registration = pool::lower(cx, self.object, pool, &mut self.late);
            self.unchecked += registration.unchecked;
            self.faults.extend(registration.faults);
            self.drop_late_labels();
            self.settings.merge(registration.settings, &mut |path, old, new| {
                let fault = Overlap::Override.fault(path, old, new).filter(|_| path.len() == 2);
                self.faults.extend(
                    fault.map(|fault| fault.help("the NodePool's label wins: set it in one place")),
                );
            });
        }
        Draft {
            name: pool.unwrap_or(self.object).name(),
            node: touchpaper_core::Node::new(self.object.span(), self.settings),
            target: Target::new(self.image.release, Some(Variant::among(Variants::EKS, None))),
            faults: self.faults,
            has_gaps: self.has_gaps || pool.is_some_and(|pool| pool.has_gaps),
            unchecked: self.unchecked,
            late: self.late,
            lacks: self.lacks,
            ..draft
        }
    }

    fn drop_late_labels(&mut self) {
        let kubernetes = self.settings.get_mut("kubernetes").and_then(Value::as_table_mut);
        let Some(labels) =
            kubernetes.and_then(|table| table.get_mut("node-labels")?.as_table_mut())
        else {
            return;
        };
        let late = self.late.iter().filter_map(|late| late.key_in(pool::LABELS));
        for (key, _) in late.filter_map(|key| labels.remove(key)).map(Entry::into_parts) {
            let message = format!(
                "the label `{}` never reaches the node: Karpenter chooses its value at launch",
                key.as_str()
            );
            let name =
                touchpaper_core::dotted(["settings", "kubernetes", "node-labels", key.as_str()]);
            self.faults.push(
                Fault::new(&rules::OVERRIDDEN, key.span(), message)
                    .key(name)
                    .help("narrow the NodePool's requirement instead"),
            );
        }
    }
}

/// Any style but `|` joins lines, which is a far likelier cause than whatever the parser then trips on.
fn explain_folding(cx: Context<'_>, spec: Map<'_>, faults: &mut Vec<Fault>) {
    let Some(entry) = spec.entry("userData") else { return };
    let Some(first) = faults.iter().find(|fault| fault.is(&rules::SYNTAX_ERROR)) else { return };
    let (key, value) = (entry.key().span(), entry.value().span());
    let header =
        cx.sources.text_at(key.with_range(key.range().end..value.range().start)).unwrap_or("|");
    let lines = |text: Option<&str>| text.unwrap_or_default().trim().lines().count();
    let read = entry.value().as_text();
    if !header.contains('|')
        && lines(cx.sources.text_at(value)) > lines(read.as_ref().map(|text| text.as_str()))
    {
        let message = "YAML joins the lines of this `userData` with spaces, so it is not valid TOML and nothing launches";
        *faults = vec![
            Fault::new(&rules::SYNTAX_ERROR, first.span(), message)
                .key(USER_DATA)
                .help("write `userData: |`, which keeps line breaks"),
        ];
    }
}

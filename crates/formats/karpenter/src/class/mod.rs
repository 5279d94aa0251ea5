//! An EC2NodeClass.

mod group;

use touchpaper_core::{Fault, Overlap, Settings, Source, Span, Table, Text, Value};
use touchpaper_fleet::{
    Delivery, Diagnostics, Fact, LaunchValue, System, launch::CLUSTER_KEYS, signs,
};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object, each_string, overridden},
};
use touchpaper_kubernetes::Cluster;
use touchpaper_syntax::yaml;

use crate::{
    custom, delivery,
    image::{self, Selection},
    kubelet, reading,
    release::{Karpenter, is_v1beta1},
    rules::REFUSES,
    schema, selector,
    storage::{self, RAID0_COMMAND, Raid0},
    user_data,
};

const SPEC_FIELDS: [&str; 5] =
    ["amiFamily", "amiSelectorTerms", "instanceStorePolicy", "kubelet", "userData"];
const CLASS_KUBELET: &str = "spec.kubelet";
/// Where `v1beta1` has it.
const POOL_KUBELET: &str = "spec.template.spec.kubelet";

#[derive(Clone)]
pub(crate) struct Class<'d> {
    pub(crate) object: Object<'d>,
    karpenter: Karpenter,
    selection: Selection,
    delivery: Delivery,
    user_data: Option<Source<'d>>,
    /// What Karpenter keeps of `userData`, with what the class itself adds.
    settings: Table<'d>,
    diagnostics: Diagnostics,
    late: Vec<LaunchValue>,
    missing_facts: Vec<Fact>,
    /// Whether lines of `userData` could not be read.
    has_gaps: bool,
}

impl<'d> Class<'d> {
    pub(crate) fn read(cx: Context<'d>, object: Object<'d>) -> Self {
        let (mut fields, karpenter) = (Fields::new(cx.sources), Karpenter::of(cx, object));
        let selection = image::select(cx, &mut fields, object);
        let mut class = Self {
            object,
            karpenter,
            delivery: delivery::of_class(cx.sources, object, &selection, karpenter),
            selection,
            user_data: None,
            settings: Table::default(),
            diagnostics: Diagnostics::default(),
            late: Vec::new(),
            missing_facts: Vec::new(),
            has_gaps: false,
        };
        if class.is_ours() {
            class.read_spec(cx, &mut fields);
        }
        if class.is_ours() || shows_signs(cx, object) {
            fields.no_typos(Map(Some(object.value)), &["spec"]);
            fields.no_typos(class.spec(), &SPEC_FIELDS);
            fields.check_placement(object.value, &schema::CLASS);
        }
        class.diagnostics.absorb(fields.finish("", object.value));
        class
    }

    pub(crate) fn is_ours(&self) -> bool {
        self.selection.is_ours
    }

    pub(crate) fn system(&self) -> System {
        self.selection.image.system
    }

    fn spec(&self) -> Map<'d> {
        Map(self.object.value.get("spec"))
    }

    fn read_spec(&mut self, cx: Context<'d>, fields: &mut Fields<'_>) {
        let (spec, karpenter) = (self.spec(), self.karpenter);
        self.user_data = fields.text(spec, "userData").map(|text| yaml::embed(cx.sources, &text));
        if let Some(source) = self.user_data {
            let reading = reading::read(cx, spec, source, karpenter, &self.selection);
            (self.settings, self.has_gaps) = (reading.settings, reading.has_gaps);
            self.diagnostics.absorb(reading.diagnostics);
        }
        storage::check_root_volume(fields, spec);
        selector::check_empty_terms(fields, spec, karpenter);
        if self.selection.is_custom {
            if self.selection.is_public {
                let fault = custom::check_taint(karpenter, self.family(), &self.settings);
                self.diagnostics.faults.extend(fault);
            }
            return custom::check_kubelet(fields, spec);
        }
        let target =
            cx.target(self.object.span(), self.object.environment, self.selection.image.target);
        self.diagnostics.absorb(user_data::filter(
            cx,
            karpenter,
            target.release(),
            &mut self.settings,
        ));
        self.add_own_settings(cx, fields, spec);
        if !is_v1beta1(self.object) {
            self.add_kubelet(cx, fields, spec, CLASS_KUBELET);
        } else if let Some(entry) = spec.entry("kubelet") {
            let message = "in v1beta1 a class has no `kubelet`, so it is refused or lost";
            let help = format!("move it to the NodePool, as `{POOL_KUBELET}`");
            fields.report(Fault::at_key(&REFUSES, entry, message).help(help));
        }
    }

    fn add_own_settings(&mut self, cx: Context<'d>, fields: &mut Fields<'_>, spec: Map<'d>) {
        let facts = &cx.options.facts;
        let mut added = Settings::default();
        added.report_at(self.object.span());
        let missing = &mut self.missing_facts;
        let mut cluster = Cluster::default();
        if let Some(name) = Fact::ClusterName.need(facts.cluster_name.as_deref(), missing) {
            cluster = cluster.name(name);
        }
        if let Some(url) = Fact::ApiServer.need(facts.api_server.as_deref(), missing) {
            cluster = cluster.api_server(url);
        }
        if let Some(pem) = Fact::ClusterCa.need(facts.cluster_ca.as_deref(), missing) {
            cluster = cluster.ca(pem);
        }
        added.add(cluster);
        if let Some(raid0) = Raid0::of(fields, spec, self.karpenter, &self.selection) {
            self.diagnostics.faults.extend(raid0.check_snapshotter(&self.settings));
            let name = Text::new(RAID0_COMMAND, raid0.policy);
            added.set_each("bootstrap-commands", [(name, raid0.command(self.object.span()))]);
        }
        let (added, _) = added.finish();
        for key in CLUSTER_KEYS {
            // A template that is given the cluster's details also serves something that needs them.
            let is_filled_in = kubernetes_key(&self.settings, key).is_some_and(|value| {
                value.as_str().is_none() || !cx.sources.passages_in(value.span()).is_empty()
            });
            let help = "remove it, unless something else that needs it uses the same text";
            let fault = self.take_out(key, &added, "Karpenter writes the cluster's own", help);
            self.diagnostics.faults.extend(fault.filter(|_| !is_filled_in));
        }
        self.lay_over(added);
    }

    /// Applies the `kubelet` of `parent`, whose own path is `path`.
    fn add_kubelet(
        &mut self,
        cx: Context<'_>,
        fields: &mut Fields<'_>,
        parent: Map<'d>,
        path: &str,
    ) {
        let mut added = Settings::default();
        added.report_at(self.object.span());
        let replaced =
            kubelet::lower(cx.registry, fields, self.karpenter, parent, &mut added, &mut self.late);
        let (added, _) = added.finish();
        for (field, key) in replaced {
            let is_set_in = |settings: &Table<'_>| kubernetes_key(settings, key).is_some();
            if is_set_in(&self.settings) {
                let winner = if is_set_in(&added) {
                    format!("`{path}.{field}` replaces it")
                } else {
                    "Karpenter replaces it at launch".to_owned()
                };
                let fault = self.take_out(
                    key,
                    &added,
                    &winner,
                    &format!("set it in `{path}.{field}` only"),
                );
                self.diagnostics.faults.extend(fault);
            }
        }
        self.diagnostics.faults.extend(kubelet::check_unplanned_reservations(&self.settings, path));
        self.lay_over(added);
    }

    /// Removes the user's `key` of `settings.kubernetes`, with a warning unless `added` has the same.
    fn take_out(
        &mut self,
        key: &str,
        added: &Table<'_>,
        winner: &str,
        help: &str,
    ) -> Option<Fault> {
        let own = self.settings.get_mut("kubernetes")?.as_table_mut()?;
        overridden(own, key, kubernetes_key(added, key), winner, help)
    }

    fn lay_over(&mut self, added: Table<'d>) {
        self.settings.merge(added, &mut |path, old, new| {
            self.diagnostics
                .faults
                .extend(Overlap::Override.fault(path, old, new).filter(|_| !path.is_empty()));
        });
    }

    /// Where `amiFamily` is written.
    fn family(&self) -> Span {
        self.object.value.find("spec.amiFamily").map_or(self.object.span(), Value::span)
    }
}

fn kubernetes_key<'t, 'd>(settings: &'t Table<'d>, key: &str) -> Option<&'t Value<'d>> {
    settings.get("kubernetes")?.get(key)
}

/// Whether a class whose `spec` does not choose Bottlerocket speaks of it all the same.
fn shows_signs(cx: Context<'_>, object: Object<'_>) -> bool {
    let mut shows_signs = false;
    each_string(object.value, &mut |_, text| {
        shows_signs |= signs::holds_settings(cx.registry, text)
    });
    let terms = object.value.get("amiSelectorTerms").map(Value::items).unwrap_or_default();
    let choices =
        terms.iter().filter_map(|term| term.get("alias")).chain(object.value.get("amiFamily"));
    shows_signs || choices.filter_map(Value::as_str).any(signs::mentions_bottlerocket)
}

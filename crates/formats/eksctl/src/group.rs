//! One Bottlerocket node group.

use touchpaper_core::{Fault, Node, Overlap, Settings, Table, Text, Value, rules};
use touchpaper_fleet::{
    Fact, NodeGroup, UserData,
    launch::CLUSTER_KEYS,
    rules::{GENERATOR_DEFECT, NO_EFFECT},
};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, located, overridden, unknown_beside},
    options::{Facts, Switch},
};
use touchpaper_kubernetes::Cluster;
use touchpaper_labels::Labels;
use touchpaper_taints::Taints;

use crate::{
    launch, refusals,
    rules::REFUSES,
    schema::{List, SSH_FIELDS},
    settings, taints,
};

const ADMIN: &str = "host-containers.admin.enabled";

/// Where a group stands in its ClusterConfig.
pub(crate) struct Place<'p, 'd> {
    pub(crate) list: List,
    pub(crate) index: usize,
    pub(crate) cluster: &'p Text<'d>,
    pub(crate) metadata: Map<'d>,
}

struct Lowering<'d> {
    fields: Fields<'d>,
    group: Map<'d>,
    is_managed: bool,
    /// `bottlerocket.settings`
    own: Table<'d>,
    /// What eksctl lays over them.
    added: Settings<'d>,
}

/// Completes `begun` from the `item` of its list.
pub(crate) fn describe<'d>(
    cx: Context<'d>,
    begun: NodeGroup<'d>,
    item: &'d Value<'d>,
    place: &Place<'_, 'd>,
) -> NodeGroup<'d> {
    let (group, is_managed, facts) = (Map(Some(item)), place.list.is_managed, &cx.options.facts);
    let path = format!("{}[{}]", place.list.name, place.index);
    let begun = NodeGroup { image: launch::image(group, place.metadata), ..begun };
    let mut fields = Fields::new(cx.sources);
    refusals::check(&mut fields, group, place.list);
    if let Some(entry) = group.entry("launchTemplate").filter(|_| is_managed) {
        let message = "this group's user data comes from its `launchTemplate`, so there is none to check or render here";
        let help = format!(
            "check the template's own user data, with {}",
            cx.options.name_of(Switch::Decode)
        );
        fields.report(Fault::at_key(&NO_EFFECT, entry, message).help(help));
        let reason = "the user data of this launch template is in the account";
        let unknown = unknown_beside(cx.sources, entry.value(), entry.key().span(), reason);
        return NodeGroup {
            user_data: UserData::Unknown(unknown),
            not_rendered: Some("its user data comes from a launch template"),
            diagnostics: fields.finish(&path, item),
            ..begun
        };
    }
    let name = fields.required(group, "name");
    let block = fields.map(group, "bottlerocket");
    fields.only(block, &["enableAdminContainer", "settings"]);
    let written = fields.map(block, "settings");
    let own = settings::typed(&mut fields, written);
    let mut lowering = Lowering { fields, group, is_managed, own, added: Settings::default() };
    lowering.added.report_at(name.span());

    let missing_facts = lowering.cluster(facts, place.cluster);
    lowering.reserved_keys();
    lowering.admin(block);
    let registered = lowering.labels_and_taints(place.cluster, &name);

    let Lowering { mut fields, own, added, .. } = lowering;
    fields.check_placement(item, &place.list.group);
    let (added, conflicts) = added.finish();
    let mut settings = Node::new(begun.span, own);
    settings.layer(added, Overlap::Override);
    let mut diagnostics = fields.finish(&path, item);
    diagnostics.faults.extend(conflicts);
    let launch = launch::describe(group, is_managed, place.metadata, &path);
    NodeGroup {
        user_data: settings.into(),
        registered,
        launch,
        missing_facts,
        diagnostics,
        ..begun
    }
}

impl<'d> Lowering<'d> {
    /// Returns the facts that the group needs and lacks.
    fn cluster(&mut self, facts: &'d Facts, name: &Text<'d>) -> Vec<Fact> {
        let (mut missing_facts, notes) =
            (Vec::new(), &mut self.fields.diagnostics.notes_when_rendered);
        if facts.cluster_name.as_deref().is_some_and(|given| given != name.as_str()) {
            notes.push("eksctl takes the cluster's name from `metadata.name`, so the name that was given is not used".into());
        }
        let endpoint = Fact::ApiServer.need(facts.api_server.as_deref(), &mut missing_facts);
        let ca = Fact::ClusterCa.need(facts.cluster_ca.as_deref(), &mut missing_facts);
        // EKS adds these itself, except to a custom image.
        if self.is_managed && self.group.get("ami").is_none() && !missing_facts.is_empty() {
            if endpoint.or(ca).is_some() {
                notes.push("a managed group gets the cluster's details only with both endpoint and CA; EKS adds them otherwise".into());
            }
            return Vec::new();
        }
        let cluster =
            endpoint.into_iter().fold(Cluster::default().name(name.clone()), Cluster::api_server);
        self.added.add(ca.into_iter().fold(cluster, Cluster::ca));
        missing_facts
    }

    fn reserved_keys(&mut self) {
        let (fields, group) = (&mut self.fields, self.group);
        let max_pods = fields.integer(group, "maxPodsPerNode").filter(|(pods, _)| *pods != 0);
        if let (Some((..0, _)), Some(value)) = (max_pods, group.get("maxPodsPerNode")) {
            fields.report(
                Fault::at(&REFUSES, value, "eksctl refuses a negative `maxPodsPerNode`")
                    .help("give a positive number, or remove it"),
            );
        } else {
            self.added.set_some("kubernetes.max-pods", max_pods.map(located));
        }
        let dns = fields.text(group, "clusterDNS").filter(|_| !self.is_managed);
        self.added.set_some("kubernetes.cluster-dns-ip", dns.clone());

        let Some(kubernetes) = self.own.get_mut("kubernetes").and_then(Value::as_table_mut) else {
            return;
        };
        settings::refuse(
            fields,
            kubernetes,
            "node-labels",
            "in any node group",
            "move the labels to the group's `labels`",
        );
        settings::refuse(
            fields,
            kubernetes,
            "node-taints",
            "in any node group",
            "move the taints to the group's `taints`",
        );
        if self.is_managed {
            for key in CLUSTER_KEYS.into_iter().chain(["cluster-dns-ip"]) {
                settings::refuse(
                    fields,
                    kubernetes,
                    key,
                    "in a managed group, because EKS supplies it",
                    "remove it",
                );
            }
            return;
        }
        settings::refuse(
            fields,
            kubernetes,
            "max-pods",
            "in a self-managed group",
            "use the group's `maxPodsPerNode`",
        );
        if dns.is_some() {
            settings::refuse(
                fields,
                kubernetes,
                "cluster-dns-ip",
                "beside the group's `clusterDNS`",
                "keep one of the two",
            );
        }
        let lost = CLUSTER_KEYS.map(|key| {
            overridden(kubernetes, key, None, "eksctl writes the cluster's own", "remove it")
        });
        fields.diagnostics.faults.extend(lost.into_iter().flatten());
    }

    fn admin(&mut self, block: Map<'d>) {
        let ssh = self.fields.map(self.group, "ssh");
        self.fields.only(ssh, SSH_FIELDS);
        let has_key = ["publicKey", "publicKeyName", "publicKeyPath"]
            .map(|field| self.fields.text(ssh, field))
            .iter()
            .any(Option::is_some);
        let ssh_is_on = self.fields.boolean(ssh, "allow").map_or(has_key, |(allow, _)| allow);
        let flag = self.fields.boolean(block, "enableAdminContainer");

        let Some(own) = self.own.find(ADMIN) else {
            return self
                .added
                .set_some(ADMIN, flag.or(ssh_is_on.then_some((true, ssh.span()))).map(located));
        };
        let setting = "`host-containers.admin.enabled` in `bottlerocket.settings`";
        let fault = match (flag, block.entry("enableAdminContainer"), self.group.entry("ssh")) {
            (Some(_), Some(entry), _) if self.is_managed => Fault::at_key(
                &REFUSES,
                entry,
                format!("eksctl refuses `enableAdminContainer` beside {setting}"),
            ),
            (Some((flag, _)), Some(entry), _) if own.as_bool() == Some(!flag) => Fault::at_key(
                &rules::OVERRIDDEN,
                entry,
                format!("`enableAdminContainer` is overridden by {setting}"),
            ),
            (None, _, Some(entry)) if self.is_managed && ssh_is_on => Fault::at_key(
                &GENERATOR_DEFECT,
                entry,
                format!(
                    "{setting} wins here, but eksctl refuses it beside `ssh` in a managed group"
                ),
            ),
            _ => return,
        };
        self.fields.report(
            fault
                .related(own.span(), "that is")
                .help("keep only one, preferably `enableAdminContainer`"),
        );
    }

    /// Returns them, if they go to the EKS API instead of into the user data.
    fn labels_and_taints(&mut self, cluster: &Text<'d>, name: &Text<'d>) -> Option<Table<'d>> {
        let own_labels =
            [("alpha.eksctl.io/cluster-name", cluster), ("alpha.eksctl.io/nodegroup-name", name)];
        let mut labels = Vec::new();
        for entry in self.fields.map(self.group, "labels").entries() {
            let key = self
                .fields
                .retyped_key(entry)
                .map_or(entry.key().borrowed(), |read| entry.key().derive(read));
            let value = self.fields.as_text(entry.key().as_str(), entry.value());
            match own_labels.iter().find(|(own, _)| *own == key.as_str()) {
                Some((own, winner)) if winner.as_str() != value.as_str() => {
                    self.fields.report(
                        Fault::at_key(
                            &rules::OVERRIDDEN,
                            entry,
                            format!("eksctl replaces the label `{own}` by its own"),
                        )
                        .help("remove it"),
                    );
                }
                Some(_) => {}
                None => labels.push((key, value)),
            }
        }
        let taints: Taints<'d> =
            taints::read(&mut self.fields, self.group, self.is_managed).into_iter().collect();
        if !self.is_managed {
            labels.extend(
                own_labels.map(|(key, value)| (Text::new(key, value.span()), value.clone())),
            );
            self.added.add(labels.into_iter().collect::<Labels<'_>>());
            self.added.add(taints);
            return None;
        }
        for entry in ["labels", "taints"]
            .iter()
            .filter_map(|field| self.group.filled(field))
            .filter(|_| self.group.get("ami").is_some())
        {
            let message = format!(
                "with a custom `ami` EKS adds nothing to the user data, so kubelet registers without these {}",
                entry.key().as_str()
            );
            self.fields.report(
                Fault::at_key(&NO_EFFECT, entry, message)
                    .help("use a self-managed group, or a stock image"),
            );
        }
        let mut outside = Settings::default();
        outside.add(labels.into_iter().collect::<Labels<'_>>());
        outside.add(taints);
        Some(outside.finish().0)
    }
}

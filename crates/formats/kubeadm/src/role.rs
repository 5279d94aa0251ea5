//! The settings that one bootstrap configuration gives a machine in one role.

use touchpaper_core::{Fault, Node, Settings, Table, Variant, Variants, rules};
use touchpaper_fleet::{Fact, Image, NodeGroup, rules::GENERATOR_DEFECT};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object, each_string},
    options::Role,
};

use crate::{
    lowering::Lowering,
    schema::{self, CONFIGURATION_FIELDS, INACTIVE_FIELDS},
};

/// Completes `begun` from `spec`, which is the bootstrap configuration of `object`.
pub(crate) fn describe<'d>(
    cx: Context<'d>,
    begun: NodeGroup<'d>,
    object: Object<'d>,
    spec: Map<'d>,
    role: Role,
) -> NodeGroup<'d> {
    let mut fields = Fields::new(cx.sources);
    fields.no_typos(
        spec,
        &[
            "clusterConfiguration",
            "initConfiguration",
            "joinConfiguration",
            "files",
            "ntp",
            "users",
        ],
    );
    let configuration = fields
        .map(spec, if role == Role::Init { "clusterConfiguration" } else { "joinConfiguration" });
    fields.no_typos(configuration, CONFIGURATION_FIELDS);
    let facts = &cx.options.facts;
    let is_v1beta1 = object.version == "v1beta1";
    let mut lowering = Lowering {
        fields,
        settings: Settings::default(),
        facts,
        missing_facts: Vec::new(),
        role,
        is_v1beta1,
        spec,
        configuration,
    };
    lowering.settings.report_at(object.span());
    let hostname = Fact::Hostname.need(facts.hostname.as_deref(), &mut lowering.missing_facts);
    lowering.settings.set_some(Fact::Hostname.path(), hostname);
    lowering.host_containers();
    lowering.bootstrap_containers();
    let provider_id = lowering.registration(cx.sources, object.kind == "KubeadmControlPlane");
    lowering.bottlerocket(provider_id);
    lowering.proxy();
    lowering.ntp();
    lowering.certificates_and_mirrors();
    lowering.files(cx.sources);
    lowering.inactive_fields();
    lowering.fields_in_unread_sections();
    lowering.fields.check_placement(object.value, schema::of(object));

    let Lowering { fields, settings, missing_facts, .. } = lowering;
    let mut diagnostics = fields.finish("", object.value);
    let (mut table, conflicts) = settings.finish();
    table.number_values();
    diagnostics.faults.extend(conflicts);
    diagnostics.faults.extend(unescaped_strings(&table));
    let target = Variant::among(Variants::ON_PREMISES_K8S, None).into();
    // The pause image is always written, although recent releases ignore it.
    NodeGroup {
        image: Image::bottlerocket(target, object.span()),
        user_data: Node::new(object.span(), table).into(),
        diagnostics,
        missing_facts,
        waived: Some(&rules::RETIRED_SETTING),
        ..begun
    }
}

fn unescaped_strings(table: &Table<'_>) -> Vec<Fault> {
    let mut faults = Vec::new();
    for entry in table {
        each_string(entry.value(), &mut |value, text| {
            if memchr::memchr3(b'"', b'\\', b'\n', text.as_bytes()).is_some() {
                let message = "EKS Anywhere pastes this value into TOML unescaped, so its quote, backslash or line break changes the document";
                faults.push(
                    Fault::at(&GENERATOR_DEFECT, value, message)
                        .help("avoid those characters, or let Touchpaper render it"),
                );
            }
        });
    }
    touchpaper_core::name_faults(&mut faults, "settings", table);
    faults
}

impl Lowering<'_> {
    /// Reports what is set only in a section that this role does not take it from.
    fn fields_in_unread_sections(&mut self) {
        let section = |name| Map(self.spec.get(name));
        let (unread, read, fields): (_, _, &[&str]) = match self.role {
            Role::Init => ("initConfiguration", "clusterConfiguration", CONFIGURATION_FIELDS),
            Role::Join => ("joinConfiguration", "clusterConfiguration", &["registryMirror"]),
            _ => ("clusterConfiguration", "joinConfiguration", CONFIGURATION_FIELDS),
        };
        let (own, other) = (section(unread), section(read));
        let is_only_here =
            |field: &&&str| **field != "nodeRegistration" && other.filled(field).is_none();
        for entry in fields.iter().filter(is_only_here).filter_map(|field| own.filled(field)) {
            let why = format!("under `{unread}`: the role `{}` takes it from `{read}`", self.role);
            self.fields.no_effect(entry, &why, &format!("set it under `{read}`"));
        }
    }

    fn inactive_fields(&mut self) {
        let spec = self.spec;
        for entry in INACTIVE_FIELDS.iter().filter_map(|name| spec.filled(name)) {
            self.fields.no_effect(
                entry,
                "on Bottlerocket",
                "remove it; a custom bootstrap container can do such work",
            );
        }
        if let Some(entry) =
            self.configuration.entry("controlPlane").filter(|_| self.role == Role::Worker)
        {
            let fault = Fault::at_key(
                &rules::INVALID_FIELD,
                entry,
                "a worker cannot have `joinConfiguration.controlPlane`",
            );
            self.fields.report(fault.help("remove it, or render with the role `join`"));
        }
    }
}

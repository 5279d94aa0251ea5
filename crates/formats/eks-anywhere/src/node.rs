//! Puts a node together from its Cluster, its group and its machine config.

use touchpaper_certificates::Certificates;
use touchpaper_containers::{BootstrapContainer, BootstrapContainers, HostContainers};
use touchpaper_core::{Entry, Settings, Span, Text};
use touchpaper_fleet::{Diagnostics, Fact, LaunchValue, NodeGroup};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map},
    options::Switch,
};
use touchpaper_format_kubeadm::mapping::{self, OwnContainer};
use touchpaper_proxy::Proxy;
use touchpaper_strings::rendering::INCOMPLETE;

use crate::{
    decoding, group::Duty, host::Host, kubelet, machine::Machine, mirror::Mirrors, pasting,
    provider::Provider, ssh,
};

const BY_BUNDLE: &str = "the release bundle supplies it";
const BY_CONTROLLER: &str = "the controller supplies it";

/// What a Cluster gives to all of its nodes.
#[derive(Default)]
pub(crate) struct Common<'a> {
    pub(crate) proxy: Option<Proxy<'a>>,
    pub(crate) mirrors: Option<Mirrors<'a>>,
}

/// A node that is being put together.
pub(crate) struct Node<'a> {
    cx: Context<'a>,
    provider: Provider,
    duty: Duty,
    span: Span,
    pub(crate) settings: Settings<'a>,
    bundles: Vec<(Text<'a>, Text<'a>)>,
    late: Vec<LaunchValue>,
    pub(crate) diagnostics: Diagnostics,
}

impl<'a> Node<'a> {
    pub(crate) fn new(cx: Context<'a>, provider: Provider, duty: Duty, span: Span) -> Self {
        let mut settings = Settings::default();
        settings.report_at(span);
        let (bundles, late, diagnostics) = Default::default();
        Self { cx, provider, duty, span, settings, bundles, late, diagnostics }
    }

    fn leave_open(&mut self, path: &'static str, reason: &'static str) {
        self.late.push(LaunchValue::new(path, None, reason));
    }

    /// `configuration` is the group's `kubeletConfiguration`, which has been mapped already. What
    /// this node does not get of a config that `is_shared`, another may.
    pub(crate) fn add_machine(
        &mut self,
        machine: Option<Machine<'a>>,
        configuration: Option<&Entry<'_>>,
        is_shared: bool,
    ) {
        let spec = machine.map(|machine| machine.found.spec()).unwrap_or_default();
        let mut fields = decoding::reader(self.cx);
        let host = Host::read(&mut fields, self.provider, spec);
        self.bundles = host.lower(&mut fields, &mut self.settings);
        if let Some(winner) = configuration {
            host.report_hidden(&mut fields, winner);
        } else if self.duty == Duty::Etcd {
            if let Some(entry) = host.kubernetes_entry().filter(|_| !is_shared) {
                fields.no_effect(entry, "on external etcd machines", "remove it");
            }
            kubelet::lower(&mut fields, &mut self.settings, Map(None));
        } else {
            let block = host.kubernetes(&mut fields);
            kubelet::lower(&mut fields, &mut self.settings, block);
        }

        let key = ssh::first_key(&mut fields, self.provider, spec);
        self.add_own_containers(key);
        self.add_networks(&mut fields, spec, is_shared);
        if let Some(machine) = machine {
            self.diagnostics.absorb(fields.finish("", machine.found.object.value));
        }
    }

    fn add_own_containers(&mut self, ssh_key: Option<Text<'a>>) {
        let payload = self.cx.options.facts.payload_base64.as_deref();
        if payload.is_none() {
            self.leave_open(Fact::BootstrapPayload.path(), BY_CONTROLLER);
        }
        if ssh_key.is_none() && self.provider != Provider::Snow {
            self.leave_open("host-containers.admin.user-data", "EKS Anywhere generates an SSH key");
        }
        self.leave_open("host-containers.kubeadm-bootstrap.source", BY_BUNDLE);
        let mut containers = vec![OwnContainer::admin(ssh_key), OwnContainer::bootstrap(payload)];
        if self.provider == Provider::Snow {
            containers.push(OwnContainer::control());
            self.leave_open("host-containers.admin.source", BY_BUNDLE);
            self.leave_open("host-containers.control.source", BY_BUNDLE);
            self.add_bootstrap_container("bottlerocket-bootstrap-snow", "always");
            self.leave_open("bootstrap-containers.bottlerocket-bootstrap-snow.source", BY_BUNDLE);
        }
        let named =
            containers.into_iter().map(|own| (Text::new(own.name, self.span), own.container));
        self.settings.add(named.collect::<HostContainers<'_>>());
    }

    fn add_networks(&mut self, fields: &mut Fields<'_>, spec: Map<'a>, is_shared: bool) {
        let Some(entry) = spec.filled("networks") else { return };
        if self.duty != Duty::Workers {
            if !is_shared {
                fields.no_effect(entry, "on any machines but workers", "remove it");
            }
        } else if fields.list(spec, "networks").len() > 1 {
            self.add_bootstrap_container("second-network-interface-bootstrap-container", "once");
            let source = "bootstrap-containers.second-network-interface-bootstrap-container.source";
            self.leave_open(source, BY_BUNDLE);
        }
    }

    fn add_bootstrap_container(&mut self, name: &'static str, mode: &'static str) {
        let named = (Text::new(name, self.span), BootstrapContainer::new(mode).essential(false));
        self.settings.add([named].into_iter().collect::<BootstrapContainers<'_>>());
    }

    fn add_mirrors(&mut self, mirrors: &Mirrors<'a>) {
        let options = self.cx.options;
        let login = mapping::login(&options.facts).filter(|_| mirrors.needs_login);
        if mirrors.needs_login && login.is_none() {
            let reason = format!(
                "EKS Anywhere takes them from its environment; pass {} to show them",
                options.name_of(Switch::RegistryLogin)
            );
            self.late.push(LaunchValue::new("container-registry.credentials", None, reason));
        }
        self.settings.add(mapping::registry(mirrors.each.clone(), login));
        match &mirrors.ca {
            Some(bundle) => self.bundles.push(bundle.clone()),
            None => self.leave_open(
                "pki.registry-mirror-ca",
                "EKS Anywhere adds it if EKSA_REGISTRY_MIRROR_CA is set",
            ),
        }
    }

    /// Gives `begun` its settings.
    pub(crate) fn finish<'o>(mut self, common: &Common<'a>, begun: NodeGroup<'o>) -> NodeGroup<'o> {
        if let Some(proxy) = &common.proxy {
            self.settings.add(proxy.clone());
        }
        if let Some(mirrors) = &common.mirrors {
            self.add_mirrors(mirrors);
        }
        self.leave_open(mapping::PAUSE_IMAGE, BY_BUNDLE);
        if self.provider != Provider::VSphere {
            self.leave_open(mapping::PROVIDER_ID, BY_CONTROLLER);
        }
        match self.cx.options.facts.hostname.as_deref() {
            Some(hostname) => self.settings.set(Fact::Hostname.path(), hostname),
            None => self.leave_open(Fact::Hostname.path(), BY_CONTROLLER),
        }

        let Self { span, mut settings, bundles, late, mut diagnostics, .. } = self;
        settings.add(bundles.into_iter().collect::<Certificates<'_>>());
        let (mut table, conflicts) = settings.finish();
        diagnostics.faults.extend(conflicts);
        diagnostics.faults.extend(pasting::into_toml(&mut table));
        // Only the containers lack anything, and that is the image which the bundle supplies.
        NodeGroup {
            user_data: touchpaper_core::Node::new(span, table.owned()).into(),
            launch_values: late,
            diagnostics,
            waived: Some(&INCOMPLETE),
            ..begun
        }
    }
}

//! What Bottlerocket's kubeadm renderer makes of each value, wherever that value was written.
//! EKS Anywhere's cluster specs end in the same renderer, and so share this module.

pub mod kubelet;

use touchpaper_boot::Boot;
use touchpaper_containers::HostContainer;
use touchpaper_core::{Entry, Settings, Text, Value};
use touchpaper_format::{
    manifest::{Fields, Map},
    options::Facts,
};
use touchpaper_registry::{ContainerRegistry, Credential};
use touchpaper_sysctl::Sysctl;

/// The registry that EKS Anywhere's own images come from.
pub const PUBLIC_ECR: &str = "public.ecr.aws";

/// The setting for the pause image.
pub const PAUSE_IMAGE: &str = "kubernetes.pod-infra-container-image";
/// The setting for the provider ID.
pub const PROVIDER_ID: &str = "kubernetes.provider-id";

/// A host container that the renderer writes of its own accord, as yet without an image.
pub struct OwnContainer<'d> {
    /// Its key in `host-containers`.
    pub name: &'static str,
    /// Its fields.
    pub container: HostContainer<'d>,
}

impl<'d> OwnContainer<'d> {
    /// The admin container.
    pub fn admin(ssh_keys: impl IntoIterator<Item = Text<'d>>) -> Self {
        let container = HostContainer::default().superpowered(true).ssh_keys(ssh_keys);
        Self { name: "admin", container }
    }

    /// The container that runs kubeadm.
    pub fn bootstrap(payload_base64: Option<&'d str>) -> Self {
        let mut container = HostContainer::default().superpowered(true);
        if let Some(payload) = payload_base64 {
            container = container.user_data_base64(payload);
        }
        Self { name: "kubeadm-bootstrap", container }
    }

    /// The control container.
    pub fn control() -> Self {
        Self { name: "control", container: HostContainer::default().superpowered(false) }
    }
}

/// Maps the `kernel` and `boot` blocks of `parent`.
pub fn kernel_and_boot<'d>(fields: &mut Fields<'_>, settings: &mut Settings<'d>, parent: Map<'d>) {
    let kernel = fields.map(parent, "kernel");
    fields.only(kernel, &["sysctlSettings"]);
    settings.add(fields.text_map(kernel, "sysctlSettings").into_iter().collect::<Sysctl<'_>>());

    let boot = fields.map(parent, "boot");
    fields.only(boot, &["bootKernelParameters"]);
    let parameters = fields.map(boot, "bootKernelParameters");
    let add = |boot: Boot<'d>, entry: &'d Entry<'d>| {
        let name = entry.key().as_str();
        let mut values = fields.texts(parameters, name);
        // An empty list has a meaning of its own, so one that could not be read must not become one.
        if parameters.get(name).is_some_and(|value| value.as_list().is_none()) {
            values.push(Text::unknown(entry.value().span()));
        }
        boot.kernel_parameter(fields.key(entry), values)
    };
    settings.add(parameters.entries().fold(Boot::default(), add));
}

/// Sets the NTP servers.
pub fn time_servers<'d>(settings: &mut Settings<'d>, servers: Vec<Text<'d>>) {
    settings.set("ntp.time-servers", Value::list(servers));
}

/// The name and PEM text of each of the `certBundles` of `parent`.
pub fn cert_bundles<'d>(fields: &mut Fields<'_>, parent: Map<'d>) -> Vec<(Text<'d>, Text<'d>)> {
    let items = fields.maps(parent, "certBundles");
    let bundle = |item: Map<'d>| {
        fields.only(item, &["name", "data"]);
        (fields.required(item, "name"), fields.required(item, "data"))
    };
    items.into_iter().map(bundle).collect()
}

/// A registry, and where its images are pulled from.
#[derive(Clone)]
pub struct Mirror<'d> {
    /// Such as `docker.io`.
    pub registry: Text<'d>,
    /// The mirrors, in order.
    pub endpoints: Vec<Text<'d>>,
}

/// The username and password for the mirror, if the caller gave both.
pub fn login(facts: &Facts) -> Option<&(String, String)> {
    facts
        .registry_login
        .as_ref()
        .filter(|(user, password)| !user.is_empty() && !password.is_empty())
}

/// The host that credentials are filed under: that of the first endpoint.
pub fn credential_host<'d>(mirrors: &[Mirror<'d>]) -> Option<Text<'d>> {
    let first = mirrors.first()?.endpoints.first()?;
    Some(first.derive(mirror_host(first.as_str()).to_owned()))
}

/// The mirrors, with the `login` filed under each host that needs it.
pub fn registry<'d>(
    mirrors: Vec<Mirror<'d>>,
    login: Option<&'d (String, String)>,
) -> ContainerRegistry<'d> {
    let mut registry = ContainerRegistry::default();
    if let Some(((username, password), host)) = login.zip(credential_host(&mirrors)) {
        let ecr = mirrors
            .iter()
            .map(|mirror| &mirror.registry)
            .find(|name| name.as_str() == PUBLIC_ECR && host.as_str() != PUBLIC_ECR);
        for name in ecr.cloned().into_iter().chain([host]) {
            registry = registry.credential(Credential::new(name, username, password));
        }
    }
    for mirror in mirrors {
        registry = registry.mirror(mirror.registry, mirror.endpoints);
    }
    registry
}

/// The endpoint up to the end of its port, with any scheme.
fn mirror_host(endpoint: &str) -> &str {
    let rest = ["https://", "http://"]
        .iter()
        .find_map(|scheme| endpoint.strip_prefix(scheme))
        .unwrap_or(endpoint);
    let rest = rest
        .strip_prefix('[')
        .and_then(|address| address.split_once(']'))
        .map_or(rest, |(_, port)| port);
    let rest = rest.trim_start_matches(|character: char| {
        character.is_ascii_alphanumeric() || "_.:-".contains(character)
    });
    &endpoint[..endpoint.len() - rest.len()]
}

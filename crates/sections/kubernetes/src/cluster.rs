//! The cluster that a node joins.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{Block, Settings, Text};

/// The cluster that the node joins.
///
/// ```
/// use touchpaper_core::Settings;
/// use touchpaper_kubernetes::Cluster;
///
/// let mut settings = Settings::default();
/// settings.add(Cluster::default().name("demo").api_server("https://api.demo.example.com"));
/// let (tree, _) = settings.finish();
/// assert_eq!(tree.find("kubernetes.cluster-name").unwrap().as_str(), Some("demo"));
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Cluster<'a> {
    /// The cluster's name.
    name: Option<Text<'a>>,
    /// The URL of its API server.
    api_server: Option<Text<'a>>,
    /// The PEM text of its certificate authority. Do not encode it.
    ca: Option<Text<'a>>,
    /// The address of its DNS service.
    dns_ip: Option<Text<'a>>,
    /// Its DNS domain.
    domain: Option<Text<'a>>,
}

impl<'a> Cluster<'a> {
    /// Sets the cluster's name.
    pub fn name(self, name: impl Into<Text<'a>>) -> Self {
        Self { name: Some(name.into()), ..self }
    }

    /// Sets the URL of its API server.
    pub fn api_server(self, url: impl Into<Text<'a>>) -> Self {
        Self { api_server: Some(url.into()), ..self }
    }

    /// Sets the PEM text of its certificate authority. It is encoded here.
    pub fn ca(self, pem: impl Into<Text<'a>>) -> Self {
        Self { ca: Some(pem.into()), ..self }
    }

    /// Sets the address of its DNS service.
    pub fn dns_ip(self, address: impl Into<Text<'a>>) -> Self {
        Self { dns_ip: Some(address.into()), ..self }
    }

    /// Sets its DNS domain.
    pub fn domain(self, domain: impl Into<Text<'a>>) -> Self {
        Self { domain: Some(domain.into()), ..self }
    }
}

impl<'a> Block<'a> for Cluster<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        settings.set_some("kubernetes.api-server", self.api_server);
        settings.set_some("kubernetes.cluster-certificate", self.ca.as_ref().map(Text::to_base64));
        settings.set_some("kubernetes.cluster-dns-ip", self.dns_ip);
        settings.set_some("kubernetes.cluster-domain", self.domain);
        settings.set_some("kubernetes.cluster-name", self.name);
    }
}

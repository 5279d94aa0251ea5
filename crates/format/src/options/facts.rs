//! What a live cluster or controller would supply.

use std::fmt;

use touchpaper_core::{Settings, Text, base64, without_byte_order_mark};
use touchpaper_fleet::Fact;

/// What a machine does in a kubeadm cluster.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// The first control-plane node.
    Init,
    /// A later control-plane node.
    Join,
    /// Any other node.
    Worker,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Init => "init",
            Self::Join => "join",
            Self::Worker => "worker",
        })
    }
}

/// What a live cluster or controller would supply. Checking needs none of it.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Facts {
    #[doc(hidden)]
    pub cluster_name: Option<String>,
    #[doc(hidden)]
    pub api_server: Option<String>,
    #[doc(hidden)]
    pub cluster_ca: Option<String>,
    #[doc(hidden)]
    pub role: Option<Role>,
    #[doc(hidden)]
    pub hostname: Option<String>,
    #[doc(hidden)]
    pub payload_base64: Option<String>,
    #[doc(hidden)]
    pub registry_login: Option<(String, String)>,
}

impl Facts {
    /// Sets the cluster's name. eksctl takes it from the manifest instead.
    pub fn cluster_name(self, name: impl Into<String>) -> Self {
        Self { cluster_name: Some(name.into()), ..self }
    }

    /// Sets the URL of the cluster's API server.
    pub fn api_server(self, url: impl Into<String>) -> Self {
        Self { api_server: Some(url.into()), ..self }
    }

    /// Sets the PEM text of the cluster's certificate authority.
    pub fn cluster_ca(self, pem: impl Into<String>) -> Self {
        Self { cluster_ca: Some(pem_text(pem.into())), ..self }
    }

    /// Selects the kubeadm nodes of one role.
    pub fn role(self, role: Role) -> Self {
        Self { role: Some(role), ..self }
    }

    /// Sets the machine's host name.
    pub fn hostname(self, name: impl Into<String>) -> Self {
        Self { hostname: Some(name.into()), ..self }
    }

    /// Sets the document that kubeadm's bootstrap container reads. It is opaque and secret.
    pub fn bootstrap_payload(self, payload: impl AsRef<[u8]>) -> Self {
        Self { payload_base64: Some(base64(payload.as_ref())), ..self }
    }

    /// Sets the credentials for a kubeadm manifest's registry mirror.
    pub fn registry_login(self, username: impl Into<String>, password: impl Into<String>) -> Self {
        Self { registry_login: Some((username.into(), password.into())), ..self }
    }

    /// The settings that these facts stand for, in formats that have no place of their own for them.
    #[doc(hidden)]
    pub fn settings(&self) -> Settings<'_> {
        let mut settings = Settings::default();
        let mut set = |path, fact: Option<Text<'static>>| settings.set_some(path, fact);
        let text = |fact: &Option<String>| fact.clone().map(Text::from);
        set(Fact::ClusterName.path(), text(&self.cluster_name));
        set(Fact::ApiServer.path(), text(&self.api_server));
        set(Fact::ClusterCa.path(), text(&self.cluster_ca).as_ref().map(Text::to_base64));
        set(Fact::Hostname.path(), text(&self.hostname));
        settings
    }
}

/// A PEM file means the same however it was saved, so it must give the same bytes.
pub fn pem_text(text: String) -> String {
    if text.contains("-----BEGIN ") {
        without_byte_order_mark(&text).replace("\r\n", "\n")
    } else {
        text
    }
}

impl fmt::Debug for Facts {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Facts")
            .field("cluster_name", &self.cluster_name)
            .field("role", &self.role)
            .field("hostname", &self.hostname)
            .finish_non_exhaustive()
    }
}

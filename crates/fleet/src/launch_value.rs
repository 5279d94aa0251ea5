//! Settings that the inputs do not decide.

use std::borrow::Cow;

use touchpaper_core::{Entry, Table, Value};

/// Something outside the manifests that rendering needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Fact {
    /// The cluster's name.
    ClusterName,
    /// The URL of the cluster's API server.
    ApiServer,
    /// The cluster's certificate authority.
    ClusterCa,
    /// The machine's host name.
    Hostname,
    /// The document that kubeadm's bootstrap container reads.
    BootstrapPayload,
}

impl Fact {
    /// The setting that it becomes, without `settings.`.
    #[doc(hidden)]
    pub fn path(self) -> &'static str {
        match self {
            Self::ClusterName => "kubernetes.cluster-name",
            Self::ApiServer => "kubernetes.api-server",
            Self::ClusterCa => "kubernetes.cluster-certificate",
            Self::Hostname => "network.hostname",
            Self::BootstrapPayload => "host-containers.kubeadm-bootstrap.user-data",
        }
    }

    /// Passes `value` on, and adds this fact to `missing` if there is none.
    #[doc(hidden)]
    pub fn need<T>(self, value: Option<T>, missing: &mut Vec<Self>) -> Option<T> {
        if value.is_none() {
            missing.push(self);
        }
        value
    }
}

/// A setting whose value is decided only when a node launches.
#[derive(Clone, Debug)]
pub struct LaunchValue {
    /// Dotted, without `settings`.
    path: &'static str,
    /// A further key, which the user chose.
    key: Option<String>,
    /// What decides it.
    pub reason: Cow<'static, str>,
}

impl LaunchValue {
    /// The setting at `path`, or its `key` if that is a table.
    pub fn new(
        path: &'static str,
        key: Option<&str>,
        reason: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self { path, key: key.map(str::to_owned), reason: reason.into() }
    }

    /// The full dotted setting.
    pub fn key(&self) -> String {
        touchpaper_core::dotted(["settings"].into_iter().chain(self.keys()))
    }

    /// Its keys, without `settings`.
    pub fn keys(&self) -> impl DoubleEndedIterator<Item = &str> {
        self.path.split('.').chain(self.key.as_deref())
    }

    /// Settings that hold only this one, with `stand_in` as its value.
    pub fn as_table(&self, stand_in: &Value<'_>) -> Table<'static> {
        let holding = |key: &str, value| {
            Table::from_entries(vec![Entry::new(key.to_owned(), value)], |_, _| ())
        };
        let mut keys = self.keys().rev();
        let innermost = holding(keys.next().unwrap_or_default(), stand_in.owned());
        keys.fold(innermost, |inner, key| holding(key, Value::from(inner)))
    }

    /// The key that the user chose, if it lies in the table at `path`.
    pub fn key_in(&self, path: &str) -> Option<&str> {
        self.key.as_deref().filter(|_| self.path == path)
    }
}

impl From<Fact> for LaunchValue {
    fn from(fact: Fact) -> Self {
        Self::new(fact.path(), None, "not in the manifest")
    }
}

//! Mirrors, their certificate and credentials, in one value.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_certificates::Certificates;
use touchpaper_core::{Block, Pairs, Secret, Settings, Table, Text, Value};

/// Where the node pulls images from, and as whom.
///
/// ```
/// use touchpaper_core::Settings;
/// use touchpaper_registry::{ContainerRegistry, Credential};
///
/// let registry = ContainerRegistry::default()
///     .mirror("docker.io", ["https://mirror.example.com"])
///     .credential(Credential::new("mirror.example.com", "puller", "hunter2"));
/// assert!(!format!("{registry:?}").contains("hunter2"));
///
/// let mut settings = Settings::default();
/// settings.add(registry);
/// assert_eq!(settings.finish().0.find("container-registry.mirrors").unwrap().items().len(), 1);
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ContainerRegistry<'a> {
    /// Each registry with its mirrors, in the order in which they are tried.
    mirrors: Option<Pairs<'a, Vec<Text<'a>>>>,
    /// Credentials for registries and mirrors.
    credentials: Option<Vec<Credential<'a>>>,
    /// The PEM text of the mirrors' certificate authority, for the node to trust.
    ca: Option<Text<'a>>,
}

impl<'a> ContainerRegistry<'a> {
    /// The name of the certificate bundle that holds the mirrors' authority.
    pub const CA_BUNDLE: &'static str = "registry-mirror-ca";

    /// Adds mirrors for `registry`, after any that it has.
    pub fn mirror(
        mut self,
        registry: impl Into<Text<'a>>,
        endpoints: impl IntoIterator<Item = impl Into<Text<'a>>>,
    ) -> Self {
        self.mirrors
            .get_or_insert_default()
            .push(registry, endpoints.into_iter().map(Into::into).collect());
        self
    }

    /// Adds credentials.
    pub fn credential(mut self, credential: Credential<'a>) -> Self {
        self.credentials.get_or_insert_default().push(credential);
        self
    }

    /// Trusts the certificate authority in `pem`, as the bundle `registry-mirror-ca`.
    pub fn ca(self, pem: impl Into<Text<'a>>) -> Self {
        Self { ca: Some(pem.into()), ..self }
    }
}

/// The credentials for one host.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Credential<'a> {
    /// The host that they are sent to.
    registry: Text<'a>,
    /// The user name.
    username: Option<Text<'a>>,
    /// The password.
    password: Option<Secret<'a>>,
    /// The base64 of `username:password`, in place of those two.
    auth: Option<Secret<'a>>,
    /// A token that is exchanged for access.
    identity_token: Option<Secret<'a>>,
}

impl<'a> Credential<'a> {
    /// A user name and password for the host `registry`.
    pub fn new(
        registry: impl Into<Text<'a>>,
        username: impl Into<Text<'a>>,
        password: impl Into<Text<'a>>,
    ) -> Self {
        Self {
            registry: registry.into(),
            username: Some(username.into()),
            password: Some(Secret::new(password)),
            ..Self::default()
        }
    }

    /// An identity token for the host `registry`.
    pub fn token(registry: impl Into<Text<'a>>, token: impl Into<Text<'a>>) -> Self {
        Self {
            registry: registry.into(),
            identity_token: Some(Secret::new(token)),
            ..Self::default()
        }
    }

    fn into_table(self) -> Table<'a> {
        let secret = |secret: Option<Secret<'a>>| secret.map(|secret| secret.expose().into());
        Table::of(
            self.registry.span(),
            [
                ("auth", secret(self.auth)),
                ("identitytoken", secret(self.identity_token)),
                ("password", secret(self.password)),
                ("registry", Some(self.registry.into())),
                ("username", self.username.map(Value::from)),
            ],
        )
    }
}

/// One item of the list of mirrors.
pub(crate) fn mirror<'a>(registry: Text<'a>, endpoints: Value<'a>) -> Value<'a> {
    Table::of(registry.span(), [("endpoint", Some(endpoints)), ("registry", Some(registry.into()))])
        .into()
}

impl<'a> Block<'a> for ContainerRegistry<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        if let Some(mirrors) = self.mirrors {
            let mut mirrors: Vec<_> = mirrors.into_iter().collect();
            mirrors.sort_by(|(left, _), (right, _)| left.as_str().cmp(right.as_str()));
            mirrors.dedup_by(|(registry, more), (kept, endpoints)| {
                let same = kept.known().is_some() && registry.as_str() == kept.as_str();
                if same {
                    endpoints.append(more);
                }
                same
            });
            let items = mirrors
                .into_iter()
                .map(|(registry, endpoints)| mirror(registry, Value::list(endpoints)));
            settings.set(crate::MIRRORS, Value::list(items));
        }
        let credentials =
            self.credentials.map(|all| Value::list(all.into_iter().map(Credential::into_table)));
        settings.set_some(crate::CREDENTIALS, credentials);
        if let Some(pem) = self.ca {
            settings.add(Certificates::from([(Text::new(Self::CA_BUNDLE, pem.span()), pem)]));
        }
    }
}

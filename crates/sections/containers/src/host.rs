//! Containers that run beside the orchestrator for as long as the node does.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{Block, Pairs, Secret, Settings, Table, Text, Value};

/// A host container. It is enabled unless told otherwise.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct HostContainer<'a> {
    /// The image.
    source: Option<Text<'a>>,
    /// Whether it runs. True unless set.
    enabled: Option<bool>,
    /// Whether it has full access to the host.
    superpowered: Option<bool>,
    /// Text for the container to read. Do not encode it.
    user_data: Option<Secret<'a>>,
    /// A command to run in place of the image's own.
    command: Option<Vec<Text<'a>>>,
    #[serde(skip)]
    user_data_base64: Option<Secret<'a>>,
}

impl<'a> HostContainer<'a> {
    /// Sets the image.
    pub fn source(self, image: impl Into<Text<'a>>) -> Self {
        Self { source: Some(image.into()), ..self }
    }

    /// Says whether it runs.
    pub fn enabled(self, enabled: bool) -> Self {
        Self { enabled: Some(enabled), ..self }
    }

    /// Says whether it has full access to the host.
    pub fn superpowered(self, superpowered: bool) -> Self {
        Self { superpowered: Some(superpowered), ..self }
    }

    /// Sets text for the container to read. It is encoded here.
    pub fn user_data(self, text: impl Into<Text<'a>>) -> Self {
        Self { user_data: Some(Secret::new(text)), user_data_base64: None, ..self }
    }

    /// Sets data for the container to read that is in base64 already.
    pub fn user_data_base64(self, base64: impl Into<Text<'a>>) -> Self {
        Self { user_data_base64: Some(Secret::new(base64)), ..self }
    }

    /// Sets the user data that makes the admin container accept these SSH keys, if there are any.
    pub fn ssh_keys(self, keys: impl IntoIterator<Item = impl Into<Text<'a>>>) -> Self {
        let keys: Vec<Text<'a>> = keys.into_iter().map(Into::into).collect();
        let Some(first) = keys.first().map(Text::span) else { return self };
        let known: Option<serde_json::Value> = keys.iter().map(Text::known).collect();
        // These are EKS Anywhere's bytes, so that a node rendered by either is the same node.
        let json = known
            .map(|list| format!("\n{{\n\t\"ssh\": {{\n\t\t\"authorized-keys\": {list}\n\t}}\n}}"));
        self.user_data(json.map_or(Text::unknown(first), |json| Text::new(json, first)))
    }
}

/// The value of a container's `user-data`.
pub(crate) fn user_data<'a>(
    text: Option<Secret<'a>>,
    base64: Option<Secret<'a>>,
) -> Option<Value<'a>> {
    base64.map(Secret::expose).or_else(|| Some(text?.expose().to_base64())).map(Value::from)
}

/// Host containers by name.
///
/// ```
/// use touchpaper_containers::{HostContainer, HostContainers};
/// use touchpaper_core::Settings;
///
/// let agent = HostContainer::default().source("registry.example.com/agent:v1").user_data("hi");
/// let mut settings = Settings::default();
/// settings.add(HostContainers::from([("agent", agent)]));
/// let (tree, _) = settings.finish();
/// assert_eq!(tree.find("host-containers.agent.user-data").unwrap().as_str(), Some("aGk="));
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct HostContainers<'a>(Pairs<'a, HostContainer<'a>>);

touchpaper_core::map_block!(HostContainers, HostContainer<'a>);

impl<'a> Block<'a> for HostContainers<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        let entry = |(name, container): (Text<'a>, HostContainer<'a>)| {
            let fields = [
                ("command", container.command.map(Value::list)),
                ("enabled", Some(container.enabled.unwrap_or(true).into())),
                ("source", container.source.map(Value::from)),
                ("superpowered", container.superpowered.map(Value::from)),
                ("user-data", user_data(container.user_data, container.user_data_base64)),
            ];
            let table = Value::from(Table::of(name.span(), fields)).at(name.span());
            (name, table)
        };
        settings.set_each(crate::HOST, self.0.into_iter().map(entry));
    }
}

/// The admin container, through which people reach a node over SSH. It is enabled unless told otherwise.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct Admin<'a> {
    /// The public keys that may log in.
    #[serde(default)]
    ssh_keys: Vec<Text<'a>>,
    /// Whether it runs. True unless set.
    enabled: Option<bool>,
    /// An image in place of the OS's own.
    source: Option<Text<'a>>,
}

impl<'a> Admin<'a> {
    /// The admin container, accepting these public keys.
    pub fn with_ssh_keys(keys: impl IntoIterator<Item = impl Into<Text<'a>>>) -> Self {
        Self { ssh_keys: keys.into_iter().map(Into::into).collect(), enabled: None, source: None }
    }
}

impl<'a> Block<'a> for Admin<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        let container = HostContainer {
            source: self.source,
            enabled: self.enabled,
            ..HostContainer::default()
        };
        let name = Text::new("admin", settings.origin());
        settings.add(HostContainers::from([(name, container.ssh_keys(self.ssh_keys))]));
    }
}

//! Containers that run to completion before the orchestrator starts.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{Block, Pairs, Secret, Settings, Table, Text, Value};

/// When a bootstrap container runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, JsonSchema)]
#[schemars(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Mode {
    /// At every boot.
    Always,
    /// At the first boot.
    Once,
    /// Never.
    Off,
}

impl From<Mode> for Text<'_> {
    fn from(mode: Mode) -> Self {
        Self::from(match mode {
            Mode::Always => "always",
            Mode::Once => "once",
            Mode::Off => "off",
        })
    }
}

/// A bootstrap container.
#[derive(Clone, Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "camelCase")]
pub struct BootstrapContainer<'a> {
    #[schemars(with = "Mode")]
    mode: Text<'a>,
    /// The image. From 1.33.0 there is a default, which runs the user data as a script.
    source: Option<Text<'a>>,
    /// Whether a failure stops the boot.
    essential: Option<bool>,
    /// Text for the container to read. Do not encode it.
    user_data: Option<Secret<'a>>,
    /// A command to run in place of the image's own.
    command: Option<Vec<Text<'a>>>,
    #[serde(skip)]
    user_data_base64: Option<Secret<'a>>,
}

impl<'a> BootstrapContainer<'a> {
    /// A container that runs as `mode` says: a [`Mode`], or text that is checked later.
    pub fn new(mode: impl Into<Text<'a>>) -> Self {
        Self {
            mode: mode.into(),
            source: None,
            essential: None,
            user_data: None,
            command: None,
            user_data_base64: None,
        }
    }

    /// Sets the image.
    pub fn source(self, image: impl Into<Text<'a>>) -> Self {
        Self { source: Some(image.into()), ..self }
    }

    /// Says whether a failure stops the boot.
    pub fn essential(self, essential: bool) -> Self {
        Self { essential: Some(essential), ..self }
    }

    /// Sets text for the container to read. It is encoded here.
    pub fn user_data(self, text: impl Into<Text<'a>>) -> Self {
        Self { user_data: Some(Secret::new(text)), user_data_base64: None, ..self }
    }

    /// Sets data for the container to read that is in base64 already.
    pub fn user_data_base64(self, base64: impl Into<Text<'a>>) -> Self {
        Self { user_data_base64: Some(Secret::new(base64)), ..self }
    }
}

/// Bootstrap containers by name.
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(transparent)]
pub struct BootstrapContainers<'a>(Pairs<'a, BootstrapContainer<'a>>);

touchpaper_core::map_block!(BootstrapContainers, BootstrapContainer<'a>);

impl<'a> Block<'a> for BootstrapContainers<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        let entry = |(name, container): (Text<'a>, BootstrapContainer<'a>)| {
            let fields = [
                ("command", container.command.map(Value::list)),
                ("essential", container.essential.map(Value::from)),
                ("mode", Some(container.mode.into())),
                ("source", container.source.map(Value::from)),
                (
                    "user-data",
                    crate::host::user_data(container.user_data, container.user_data_base64),
                ),
            ];
            let table = Value::from(Table::of(name.span(), fields)).at(name.span());
            (name, table)
        };
        settings.set_each(crate::BOOTSTRAP, self.0.into_iter().map(entry));
    }
}

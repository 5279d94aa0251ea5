//! Boot parameters that take effect.

use schemars::JsonSchema;
use serde::Deserialize;
use touchpaper_core::{Block, Pairs, Settings, Text, Value};

/// Parameters for the kernel and for init. Unless told otherwise, the node reboots to apply them.
///
/// ```
/// use touchpaper_boot::Boot;
/// use touchpaper_core::Settings;
///
/// let mut settings = Settings::default();
/// settings.add(Boot::default().kernel_parameter("console", ["tty0", "ttyS1,115200n8"]));
/// let (tree, _) = settings.finish();
/// assert_eq!(tree.find("boot.reboot-to-reconcile").unwrap().as_bool(), Some(true));
/// ```
#[derive(Clone, Debug, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields, rename_all = "camelCase")]
pub struct Boot<'a> {
    /// Each kernel parameter with the list of its values.
    kernel_parameters: Pairs<'a, Vec<Text<'a>>>,
    /// Each init parameter with the list of its values.
    init_parameters: Pairs<'a, Vec<Text<'a>>>,
    /// Whether the node reboots to apply them. True unless set, if there is any parameter.
    reboot_to_reconcile: Option<bool>,
}

impl<'a> Boot<'a> {
    /// Adds a kernel parameter.
    pub fn kernel_parameter(
        mut self,
        name: impl Into<Text<'a>>,
        values: impl IntoIterator<Item = impl Into<Text<'a>>>,
    ) -> Self {
        self.kernel_parameters.push(name, values.into_iter().map(Into::into).collect());
        self
    }

    /// Adds a parameter for init.
    pub fn init_parameter(
        mut self,
        name: impl Into<Text<'a>>,
        values: impl IntoIterator<Item = impl Into<Text<'a>>>,
    ) -> Self {
        self.init_parameters.push(name, values.into_iter().map(Into::into).collect());
        self
    }

    /// Says whether the node reboots to apply the parameters.
    pub fn reboot_to_reconcile(self, reboot: bool) -> Self {
        Self { reboot_to_reconcile: Some(reboot), ..self }
    }
}

impl<'a> Block<'a> for Boot<'a> {
    fn expand(self, settings: &mut Settings<'a>) {
        let tables = [(crate::KERNEL, self.kernel_parameters), (crate::INIT, self.init_parameters)];
        let any = tables.iter().any(|(_, parameters)| !parameters.as_slice().is_empty());
        settings.set_some(crate::REBOOT, self.reboot_to_reconcile.or(any.then_some(true)));
        for (path, parameters) in tables {
            settings.set_each(
                path,
                parameters.into_iter().map(|(name, values)| (name, Value::list(values))),
            );
        }
    }
}

//! Checked user data, and the way to it from Rust values.

use std::fmt;

use touchpaper_core::{
    Block, Delivery, Encoding, Finding, Node, Registry, Settings, Sources, Span, Target, Value,
    base64,
};

use crate::{Error, Report, built_in};

/// One node's user data, checked and printed. `Debug` does not show it, since it may hold secrets.
#[derive(Clone)]
pub struct UserData {
    name: String,
    toml: String,
    launch_values: Vec<(String, String)>,
    warnings: Vec<Finding>,
}

/// Settings from Rust values. [`UserData::for_target`] starts one.
#[derive(Debug)]
#[must_use]
pub struct Builder<'a> {
    target: Target,
    gzipped: bool,
    settings: Settings<'a>,
}

impl UserData {
    /// Starts on the user data for a release and variant.
    pub fn for_target<'a>(target: Target) -> Builder<'a> {
        Builder { target, gzipped: false, settings: Settings::default() }
    }

    #[cfg(feature = "project")]
    pub(crate) fn of_group(group: &touchpaper_fleet::JudgedGroup) -> Self {
        let launch_values = group
            .launch_values
            .iter()
            .map(|value| (value.key(), value.reason.to_string()))
            .collect();
        Self {
            name: group.name.clone(),
            toml: group.toml.clone(),
            launch_values,
            warnings: Vec::new(),
        }
    }

    /// The node's name. One that was built from Rust values has none.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The TOML.
    pub fn as_toml(&self) -> &str {
        &self.toml
    }

    /// The TOML as `bootstrap_extra_args` of terraform-aws-modules/eks, where that module has opened
    /// `[settings.kubernetes]`. It leaves the cluster's name, endpoint and certificate to the module.
    /// There is none if it sets `cluster-dns-ip`, since the module's own value would stand instead.
    #[cfg(feature = "terraform")]
    pub fn to_eks_module_fragment(&self) -> Option<String> {
        touchpaper_format_terraform::eks_module_fragment(&self.toml)
    }

    /// The base64 of the TOML, as a launch template takes it.
    pub fn to_base64(&self) -> String {
        base64(self.toml.as_bytes())
    }

    /// The TOML in any encoding. Of gzip, only what it unpacks to is promised not to change.
    pub fn encode(&self, encoding: Encoding) -> Vec<u8> {
        encoding.apply(&self.toml)
    }

    /// Each setting that Karpenter adds only at launch, and what decides it.
    pub fn decided_at_launch(&self) -> impl Iterator<Item = (String, &str)> {
        self.launch_values.iter().map(|(key, reason)| (key.clone(), reason.as_str()))
    }

    /// The warnings about Rust values. Those about files are in [`Rendered::report`](crate::Rendered::report).
    pub fn warnings(&self) -> &[Finding] {
        &self.warnings
    }
}

impl fmt::Debug for UserData {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("UserData").field("name", &self.name).finish_non_exhaustive()
    }
}

impl<'a> Builder<'a> {
    /// Adds a section's typed value.
    pub fn with(mut self, block: impl Block<'a>) -> Self {
        self.settings.add(block);
        self
    }

    /// Sets any setting by its dotted path, without `settings.`. Setting one twice is an error.
    pub fn set(mut self, path: &'a str, value: impl Into<Value<'a>>) -> Self {
        self.settings.set(path, value);
        self
    }

    /// Sets keys in the table at `path`. Each stays one key, even if it holds dots.
    pub fn set_each(
        mut self,
        path: &'a str,
        entries: impl IntoIterator<Item = (impl Into<crate::Text<'a>>, impl Into<Value<'a>>)>,
    ) -> Self {
        self.settings.set_each(path, entries.into_iter().map(|(key, value)| (key.into(), value)));
        self
    }

    /// Says that the user data will be compressed, so that its size is judged after gzip.
    pub fn gzipped(self, gzipped: bool) -> Self {
        Self { gzipped, ..self }
    }

    /// Checks and prints the settings.
    ///
    /// # Errors
    ///
    /// If any finding is an error. It then holds them all.
    ///
    /// # Panics
    ///
    /// If the program registers a section that overlaps another.
    pub fn render(self) -> Result<UserData, Error> {
        self.render_with(built_in::shared())
    }

    /// Like [`render`](Self::render), with exactly the sections of `registry`.
    ///
    /// # Errors
    ///
    /// If any finding is an error.
    pub fn render_with(self, registry: &Registry) -> Result<UserData, Error> {
        let (sources, (settings, mut faults)) = (Sources::default(), self.settings.finish());
        let delivery = Delivery { verbatim: None, gzip: self.gzipped.into() };
        let compiled =
            Node::new(Span::NONE, settings).compile(registry, &sources, self.target, delivery);
        faults.extend(compiled.faults);
        let report = Report { findings: sources.locate(faults), nodes: 1, ..Report::default() };
        if report.has_errors() {
            return Err(Error::Invalid(report.into()));
        }
        Ok(UserData {
            name: String::new(),
            toml: compiled.toml,
            launch_values: Vec::new(),
            warnings: report.findings,
        })
    }
}

//! A kind of finding, with its explanation and examples.

use std::fmt;

use serde::Serialize;

/// How bad a finding is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The node boots, but not as meant; or a generator that Touchpaper replaces would go wrong.
    Warning,
    /// No launch, no boot or no join.
    Error,
}

/// Where things go wrong.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Stage {
    /// The text cannot be read as its format.
    Input,
    /// The node refuses the settings.
    Model,
    /// The settings are accepted, and then the boot, kubelet or containerd fails or misbehaves.
    Node,
    /// eksctl, Karpenter, Terraform, EKS or EC2 refuses or changes them.
    Delivery,
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// A kind of finding. `explain` and the reference show it, and the tests run its examples.
#[derive(Clone, Copy, Debug)]
pub struct Rule {
    code: &'static str,
    severity: Severity,
    stage: Stage,
    explanation: &'static str,
    examples: Option<(&'static str, &'static str)>,
    file: &'static str,
    flags: &'static str,
}

impl Rule {
    /// A rule whose findings are errors. The first sentence of `explanation` is its summary.
    pub const fn error(code: &'static str, stage: Stage, explanation: &'static str) -> Self {
        Self {
            code,
            severity: Severity::Error,
            stage,
            explanation,
            examples: None,
            file: "user-data.toml",
            flags: "",
        }
    }

    /// A rule whose findings are warnings.
    pub const fn warning(code: &'static str, stage: Stage, explanation: &'static str) -> Self {
        Self { severity: Severity::Warning, ..Self::error(code, stage, explanation) }
    }

    /// A document that breaks the rule, and the same one corrected.
    pub const fn examples(mut self, failing: &'static str, corrected: &'static str) -> Self {
        self.examples = Some((failing, corrected));
        self
    }

    /// The name of the examples' file, if they are not raw TOML.
    pub const fn in_file(mut self, name: &'static str) -> Self {
        self.file = name;
        self
    }

    /// The flags of `touchpaper check` that the examples need, such as `--os-version 1.26.1`.
    pub const fn with_flags(mut self, flags: &'static str) -> Self {
        self.flags = flags;
        self
    }

    /// Its stable name, in kebab case.
    pub fn code(&self) -> &'static str {
        self.code
    }

    /// The usual severity of its findings.
    pub fn severity(&self) -> Severity {
        self.severity
    }

    /// Where things go wrong.
    pub fn stage(&self) -> Stage {
        self.stage
    }

    /// What happens, and why.
    pub fn explanation(&self) -> &'static str {
        self.explanation
    }

    /// The first sentence of the explanation.
    pub fn summary(&self) -> &'static str {
        self.explanation.find(". ").map_or(self.explanation, |end| &self.explanation[..=end])
    }

    /// The failing document and the corrected one.
    pub fn example_pair(&self) -> Option<(&'static str, &'static str)> {
        self.examples
    }

    /// The name of the examples' file.
    pub fn example_file(&self) -> &'static str {
        self.file
    }

    /// The flags that the examples need.
    pub fn example_flags(&self) -> &'static str {
        self.flags
    }
}

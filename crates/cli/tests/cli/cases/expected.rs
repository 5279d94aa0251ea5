//! The fields of `expected.json`. One that is misspelt is refused, since it would hold for any result.

use std::collections::BTreeMap;

use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct Expected {
    pub(super) why: String,

    pub(super) args: Vec<String>,
    pub(super) os_version: Option<String>,
    pub(super) variant: Option<String>,

    pub(super) verdict: Option<Verdict>,
    pub(super) mentions: Option<String>,
    pub(super) code: Option<String>,
    pub(super) file: Option<String>,
    pub(super) line: Option<u64>,
    pub(super) address: Option<String>,
    pub(super) not_address: Option<String>,
    #[serde(alias = "unchecked")]
    pub(super) not_checked: Option<bool>,

    pub(super) never: Vec<String>,
    pub(super) banner: Vec<String>,

    pub(super) status: Option<i32>,
    pub(super) gate: Option<i32>,
    pub(super) differs: Option<bool>,
    pub(super) changed: Option<Vec<String>>,
    pub(super) not_compared: Option<bool>,
    pub(super) rollout: Option<String>,
    pub(super) rollouts: BTreeMap<String, String>,
    pub(super) replaces: Option<Vec<String>>,
    pub(super) replaces_any: Option<bool>,
    pub(super) nodes: Vec<ExpectedGroup>,

    pub(super) allowed: Option<bool>,
    pub(super) forbidden: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Verdict {
    Error,
    Warning,
    Clean,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct ExpectedGroup {
    pub(super) name: String,
    pub(super) environment: Option<String>,
    pub(super) rollout: String,
    pub(super) changed: Vec<String>,
}

impl Expected {
    pub(super) fn is_for_check(&self) -> bool {
        self.verdict.is_some() || self.not_checked.is_some()
    }

    pub(super) fn is_for_diff(&self) -> bool {
        self.status.is_some() || self.gate.is_some() || self.needs_comparison()
    }

    /// Whether `diff` must come to a result, and not only to an exit status.
    pub(super) fn needs_comparison(&self) -> bool {
        self.differs.is_some()
            || self.changed.is_some()
            || self.not_compared.is_some()
            || self.rollout.is_some()
            || !self.rollouts.is_empty()
            || self.replaces.is_some()
            || self.replaces_any.is_some()
            || !self.nodes.is_empty()
    }

    /// The flags that choose the target, which every command takes.
    pub(super) fn target_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        for (flag, value) in [("--os-version", &self.os_version), ("--variant", &self.variant)] {
            if let Some(value) = value {
                flags.extend([flag.to_owned(), value.clone()]);
            }
        }
        flags
    }

    /// What is wrong with the words of `outputs`, the first of which is the one for people.
    pub(super) fn complaints_about_words(&self, outputs: &[String]) -> Vec<String> {
        let mut complaints = Vec::new();
        for words in &self.never {
            let holds = |output: &&String| output.to_lowercase().contains(&words.to_lowercase());
            if let Some(output) = outputs.iter().find(holds) {
                complaints.push(format!("never: `{words}` is in\n{output}"));
            }
        }
        for words in self.banner.iter().filter(|words| !outputs[0].contains(*words)) {
            complaints.push(format!("banner: `{words}` is not in\n{}", outputs[0]));
        }
        complaints
    }
}

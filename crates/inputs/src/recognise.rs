//! Tells Bottlerocket's files from everything else in a repository.

use touchpaper_core::{Guess, HOLE};

use crate::{input::Format, run::Run};

const KINDS: [&str; 4] = ["EC2NodeClass", "KubeadmConfig", "KubeadmControlPlane", "ClusterConfig"];

fn contains(text: &str, word: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some()
}

pub(crate) fn mentions_bottlerocket(text: &str) -> bool {
    ["ottlerocket", "ottleRocket", "OTTLEROCKET"].iter().any(|word| contains(text, word))
}

/// Whether text with no telling name is a Kubernetes-style manifest rather than user data.
pub(crate) fn is_manifest(text: &str) -> bool {
    let is_kind = |line: &str| line.trim_start_matches(['\u{feff}', '-', ' ']).starts_with("kind:");
    let is_flow = text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
        && contains(text, "apiVersion");
    let for_amazon_linux =
        contains(text, "node.eks.aws/") && !KINDS.iter().any(|kind| contains(text, kind));
    let is_toml = || text.lines().any(|line| line.trim_start().starts_with("[settings"));
    !for_amazon_linux
        && (text.lines().any(is_kind) || is_flow && (contains(text, "\"kind\"") || !is_toml()))
}

/// Whether a manifest that cannot be parsed was meant to describe Bottlerocket nodes.
pub(crate) fn is_our_manifest(text: &str) -> bool {
    contains(text, "touchpaper/v")
        || KINDS.iter().any(|kind| contains(text, kind)) && mentions_bottlerocket(text)
}

/// Whether `text` is meant for another operating system, whatever else it holds.
pub(crate) fn is_for_another_os(text: &str) -> bool {
    ["#!", "#cloud-config", "MIME-Version", "Content-Type:", "--", "<powershell>"]
        .iter()
        .any(|start| text.trim_start().starts_with(start))
}

/// Whether a template is TOML, rather than a program or YAML that speaks of `settings` too.
pub(crate) fn may_be_toml(name: &str, text: &str) -> bool {
    let has_header = || {
        text.lines().any(|line| {
            line.trim_start_matches(['\u{feff}', ' ', '\t']).starts_with("[settings")
                || line.trim_start().starts_with("[[settings")
        })
    };
    let file = name.rsplit(['/', '\\']).next().unwrap_or(name);
    let has_no_type = file.matches('.').count() < 2 && text.contains('=');
    !is_for_another_os(text) && (file.contains(".toml") || has_no_type || has_header())
}

/// `name` such that `userData`, `user_data` and `user-data` are the same.
pub(crate) fn folded(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_'], "")
}

/// The first line that is not blank, a comment or only placeholders.
pub(crate) fn first_statement(text: &str) -> &str {
    let mut lines = text.lines().map(|line| line.trim_matches([' ', '\t', '\u{feff}', HOLE]));
    lines.find(|line| !line.is_empty() && !line.starts_with('#')).unwrap_or_default()
}

/// The key that `line` sets, if it could be a line of TOML.
fn assigned_key(line: &str) -> Option<&str> {
    let key = line.split_once('=')?.0.trim();
    let is_spaced = key.contains([' ', ':']) && !key.contains(['"', '\'', '.']);
    (!key.starts_with('-') && !is_spaced).then_some(key)
}

impl Run<'_> {
    /// Whether text is Bottlerocket's by its looks alone. With `may_lead`, it may start with the
    /// keys that follow `[settings.kubernetes]`.
    pub(crate) fn looks_like_settings(&self, text: &str, may_lead: bool) -> bool {
        let first = first_statement(text);
        let key = assigned_key(first);
        let leads = key
            .and_then(|key| key.split('.').next())
            .is_some_and(|key| self.registry.knows(&["kubernetes", key.trim_matches(['"', '\''])]));
        // A script or a YAML file may have settings inside it, and is not TOML for all that.
        (first.starts_with('[') && !first.starts_with("[ ") || key.is_some())
            && !is_for_another_os(text)
            && (may_lead && leads || self.is_user_data(text))
    }

    /// Like [`is_user_data`](Self::is_user_data), but a lone header may be something to search for,
    /// and `settings.aws.name=x` is for Helm.
    pub(crate) fn is_settings_document(&self, text: &str) -> bool {
        (text.trim().contains('\n') || text.contains(" = ")) && self.is_user_data(text)
    }

    /// Whether a line of `text` opens or sets something in a real table below `settings`.
    pub(crate) fn is_user_data(&self, text: &str) -> bool {
        let is_separator = |character: char| matches!(character, ' ' | '\t' | '"' | '\'');
        let mut in_settings = false;
        text.lines().any(|line| {
            let line = line.trim_start_matches(['\u{feff}', ' ', '\t']);
            let rest = line
                .trim_start_matches('[')
                .trim_start_matches(is_separator)
                .strip_prefix("settings");
            let rest = rest.map(|rest| rest.trim_start_matches(is_separator));
            if line.starts_with('[') {
                in_settings = rest.is_some_and(|rest| rest.starts_with(']'));
            }
            // Other programs have a `[settings]` table too, but not with these in it.
            if in_settings
                && ["motd", "kubernetes.", "host-containers.", "kernel."]
                    .iter()
                    .any(|key| line.starts_with(key))
            {
                return true;
            }
            let Some(path) = rest.and_then(|rest| rest.strip_prefix('.')) else { return false };
            let name = path
                .trim_start_matches(is_separator)
                .split(['.', ']', ' ', '=', '"', '\''])
                .next()
                .unwrap_or_default();
            let near_miss = || {
                name.len() >= 8
                    && matches!(self.registry.guess(&[], name), Some(Guess::Misspelt(_)))
            };
            !name.contains(HOLE) && (self.registry.knows(&[name]) || near_miss())
        })
    }

    /// Whether a file found in a folder deserves to be parsed.
    pub(crate) fn has_signs(&self, name: &str, text: &str) -> bool {
        let file = folded(name.rsplit(['/', '\\']).next().unwrap_or(name));
        let named_so = (file.contains("userdata") || file.contains("bottlerocket"))
            && contains(text, "[settings");
        named_so
            || self.text_has_signs(text)
            || Format::of_name(name) == Some(Format::Yaml) && contains(text, "[settings.")
            || file.starts_with("kustomization.") && contains(text, "patches")
    }

    /// Whether `text` deserves to be parsed, whatever it is called.
    pub(crate) fn text_has_signs(&self, text: &str) -> bool {
        is_our_manifest(text)
            || contains(text, "EC2NodeClass")
            || contains(text, "nodeClassRef")
            || contains(text, "settings") && self.is_user_data(text)
    }
}

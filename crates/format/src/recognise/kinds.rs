//! Tells manifests of the kinds that are read from other text.

use touchpaper_fleet::signs::{around, contains, mentions_bottlerocket};

/// A kind of Kubernetes-style object that a format reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind {
    /// The part of `apiVersion` before the slash.
    pub group: &'static str,
    /// Its `kind`.
    pub name: &'static str,
    /// Whether the admission webhook judges it.
    pub is_admitted: bool,
    /// Whether its whole group is about Bottlerocket, and so need not say so.
    pub is_always_ours: bool,
    /// Whether other groups have kinds that start with its name, which alone is then no sign.
    pub has_common_name: bool,
    /// Whether it is ours only if it says so itself, and nothing else refers to it.
    pub must_say_so: bool,
    /// The field that chooses an operating system, if without it the choice is Bottlerocket.
    pub ours_without: Option<&'static str>,
    /// The dotted fields in which no rule reads anything, so that a placeholder there is not listed.
    pub unread_fields: &'static [&'static str],
}

impl Kind {
    /// A kind that is read in files only.
    pub const fn new(group: &'static str, name: &'static str) -> Self {
        Self {
            group,
            name,
            is_admitted: false,
            is_always_ours: false,
            has_common_name: false,
            must_say_so: false,
            ours_without: None,
            unread_fields: &["metadata.labels", "metadata.annotations"],
        }
    }

    /// See [`is_admitted`](Self::is_admitted).
    pub const fn admitted(self) -> Self {
        Self { is_admitted: true, ..self }
    }

    /// See [`is_always_ours`](Self::is_always_ours).
    pub const fn always_ours(self) -> Self {
        Self { is_always_ours: true, ..self }
    }

    /// See [`has_common_name`](Self::has_common_name).
    pub const fn common_name(self) -> Self {
        Self { has_common_name: true, ..self }
    }

    /// See [`must_say_so`](Self::must_say_so).
    pub const fn only_if_it_says_so(self) -> Self {
        Self { must_say_so: true, ..self }
    }

    /// See [`ours_without`](Self::ours_without).
    pub const fn ours_without(self, field: &'static str) -> Self {
        Self { ours_without: Some(field), ..self }
    }

    /// See [`unread_fields`](Self::unread_fields).
    pub const fn never_reads(self, fields: &'static [&'static str]) -> Self {
        Self { unread_fields: fields, ..self }
    }

    /// Whether an object of this API `group` and `kind` is one.
    pub fn matches(self, group: &str, kind: &str) -> bool {
        let (has_group, has_kind) = (group == self.group, kind == self.name);
        // Of a group that is all ours either half will do, and its format reports the other.
        if self.is_always_ours {
            has_group || has_kind && !group.contains('.')
        } else {
            has_group && has_kind
        }
    }

    fn has_its_group_in(self, text: &str) -> bool {
        let mut groups = memchr::memmem::find_iter(text.as_bytes(), self.group);
        groups.any(|at| text[at + self.group.len()..].starts_with("/v"))
    }
}

/// Whether `text` may hold an object of one of `kinds`, even with its kind or its group misspelt.
pub fn names_a_kind(kinds: impl Iterator<Item = Kind> + Clone, text: &str) -> bool {
    let values_of = |key| {
        around(text, key).map(|(_, after)| after.trim_start_matches([' ', '"', '\'', ':', '\\']))
    };
    let is_a_name = |value: &str| {
        kinds.clone().any(|kind| !kind.has_common_name && value.starts_with(kind.name))
    };
    let is_a_group = |value: &str| {
        let is_its =
            |kind: Kind| value.strip_prefix(kind.group).is_some_and(|v| v.starts_with("/v"));
        kinds.clone().any(is_its)
    };
    values_of("kind").any(is_a_name) || values_of("apiVersion").any(is_a_group)
}

/// Like [`names_a_kind`], less the objects that are plainly for another operating system.
pub fn may_hold_our_objects(kinds: impl Iterator<Item = Kind> + Clone, text: &str) -> bool {
    // One slip leaves one half of the word whole.
    let may_say_so =
        || ["ottl", "rocket", "Rocket", "OTTL"].iter().any(|half| contains(text, half));
    names_a_kind(kinds.clone(), text)
        && (may_say_so() || names_a_kind(kinds.filter(|kind| !kind.must_say_so), text))
}

/// Whether a manifest that cannot be parsed was meant to describe Bottlerocket nodes.
pub fn is_our_manifest(mut kinds: impl Iterator<Item = Kind>, text: &str) -> bool {
    let is_mentioned = mentions_bottlerocket(text);
    kinds.any(|kind| {
        if kind.is_always_ours {
            kind.has_its_group_in(text)
        } else {
            let is_default = || kind.ours_without.is_some_and(|field| !contains(text, field));
            contains(text, kind.name)
                && (!kind.has_common_name || kind.has_its_group_in(text))
                && (is_mentioned || is_default())
        }
    })
}

/// Whether text with no telling name is a Kubernetes-style manifest rather than user data.
pub fn is_manifest(kinds: impl Iterator<Item = Kind> + Clone, text: &str) -> bool {
    let is_kind = |line: &str| line.trim_start_matches(['\u{feff}', '-', ' ']).starts_with("kind:");
    let is_flow = text.trim_start_matches('\u{feff}').trim_start().starts_with(['{', '['])
        && contains(text, "apiVersion");
    // Amazon Linux's user data is such an object itself.
    let for_amazon_linux = contains(text, "node.eks.aws/") && !names_a_kind(kinds, text);
    let is_toml = || text.lines().any(|line| line.trim_start().starts_with("[settings"));
    !for_amazon_linux
        && (text.lines().any(is_kind) || is_flow && (contains(text, "\"kind\"") || !is_toml()))
}

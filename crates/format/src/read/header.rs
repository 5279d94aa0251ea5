//! What an object says that it is, and the slips for which it would be passed over.

use touchpaper_core::{Fault, Sources, Value, closest, rules};

use crate::{Formats, declaration::not_built_in, recognise};

/// What an object says that it is.
pub(super) struct Header<'d> {
    pub(super) group: &'d str,
    pub(super) version: &'d str,
    pub(super) kind: &'d str,
}

impl<'d> Header<'d> {
    pub(super) fn of(value: &'d Value<'d>) -> Self {
        let field = |name| value.get(name).and_then(Value::as_str).unwrap_or_default();
        let (group, version) =
            field("apiVersion").rsplit_once('/').unwrap_or((field("apiVersion"), ""));
        Self { group, version, kind: field("kind") }
    }

    /// The fault of an object that no format of this build reads, if it is one.
    pub(super) fn unread(&self, formats: Formats, value: &Value<'_>) -> Option<Fault> {
        match formats.absent_owner(self.group) {
            Some(feature) => Some(not_built_in(feature, self.kind, value.get("kind")?.span())),
            None => self.near_miss(formats, value),
        }
    }

    /// An object that would be passed over only because its kind or group is misspelt.
    fn near_miss(&self, formats: Formats, value: &Value<'_>) -> Option<Fault> {
        let is_near = |own, known| closest(own, [known]).is_some();
        // A class that is copied from its pool keeps the pool's `apiVersion`.
        let is_known_group = formats.kinds().any(|kind| kind.group == self.group);
        let meant = formats.kinds().find(|kind| {
            is_near(self.kind, kind.name) && is_near(self.group, kind.group)
                || is_known_group && self.kind == kind.name && !kind.has_common_name
        })?;
        let (key, right) = if self.kind == meant.name {
            ("apiVersion", meant.group)
        } else {
            ("kind", meant.name)
        };
        let message = format!("no object has this `{key}`, so it is refused");
        let fault = Fault::new(&rules::INVALID_FIELD, value.get(key)?.span(), message);
        Some(fault.key(key).did_you_mean(if key == "kind" { self.kind } else { self.group }, right))
    }
}

/// A manifest that would be passed over only because YAML takes all of it for one string.
pub(super) fn read_as_string(
    sources: &Sources,
    formats: Formats,
    document: &Value<'_>,
) -> Option<Fault> {
    let text = document.as_str().filter(|text| text.contains("apiVersion"))?;
    recognise::is_our_manifest(formats.kinds(), text).then(|| {
        sources.conceal(document.span());
        Fault::new(
            &rules::SYNTAX_ERROR,
            document.span(),
            "this reads as one string, not as an object",
        )
        .help("remove any `//` comment or quotes around it, and in YAML put a space after each `:`")
    })
}

//! Which operating system and release an EC2NodeClass boots.

use touchpaper_core::{Fault, Release, Shown, Value};

use super::REFUSES;
use crate::{
    fields::{Fields, Map},
    recognise::mentions_bottlerocket,
};

#[derive(Clone, Copy, Default)]
pub(super) struct Image {
    /// With the `Custom` family, Karpenter hands the user data on untouched.
    pub(super) is_custom: bool,
    pub(super) release: Option<Release>,
    /// Whether Karpenter knows the release to bind the usual folders by itself.
    pub(super) binds_by_default: bool,
}

/// `None` for another operating system. `looks_like_ours` judges by the user data alone.
pub(super) fn select(
    fields: &mut Fields<'_>,
    spec: Map<'_>,
    looks_like_ours: impl Fn() -> bool,
) -> Option<Image> {
    let terms = spec.get("amiSelectorTerms").and_then(Value::as_list).unwrap_or_default();
    let alias = terms.iter().find_map(|term| term.get("alias"));
    let alias_text = alias.and_then(Value::as_text);
    let (alias_family, version) = alias_text
        .as_ref()
        .map_or(("", ""), |text| text.as_str().split_once('@').unwrap_or((text.as_str(), "")));
    let family = spec.get("amiFamily").map(Value::as_str);
    let named = || {
        terms
            .iter()
            .flat_map(|term| [term.get("name"), term.get("ssmParameter")])
            .flatten()
            .filter_map(Value::as_str)
    };
    let other_alias = alias_family != "bottlerocket"
        && !alias_family.is_empty()
        && !alias_family.contains(touchpaper_core::HOLE);
    let is_ours = match family {
        Some(Some("Bottlerocket")) => true,
        Some(Some(other)) if other != "Custom" => false,
        _ => {
            alias_family == "bottlerocket"
                || !other_alias && (named().any(mentions_bottlerocket) || looks_like_ours())
        }
    };
    if !is_ours {
        return None;
    }

    let mut refuse = |value: &Value<'_>, message: String, help: &str| {
        fields.report(Fault::at(&REFUSES, value, message).help(help))
    };
    let is_known = alias_text.as_ref().is_none_or(|text| text.known().is_some());
    let mut release = if is_known { version.parse().ok() } else { Some(Release::LATEST) };
    match alias {
        Some(alias) if terms.len() > 1 => refuse(
            alias,
            "Karpenter refuses an `alias` beside other terms".into(),
            "keep only the alias",
        ),
        Some(alias) if other_alias => refuse(
            alias,
            "Karpenter refuses this `alias` with `amiFamily: Bottlerocket`".into(),
            "use `bottlerocket@latest` or a pinned release",
        ),
        Some(alias) if release.is_none() => {
            refuse(
                alias,
                format!("{} is not a Bottlerocket release", Shown(version)),
                "write `bottlerocket@latest` or, say, `bottlerocket@v1.50.0`",
            );
        }
        None if family.is_none()
            && terms.iter().all(|term| term.as_table().is_some())
            && !terms.is_empty() =>
        {
            fields.missing(spec, "amiFamily")
        }
        _ => {}
    }
    let from_name = || {
        named()
            .flat_map(|name| name.split('-'))
            .find(|piece| piece.starts_with('v') && piece.contains('.'))
    };
    let version = if alias.is_some() { version } else { from_name().unwrap_or_default() };
    release = release.or(version.parse().ok());
    let exact = version == "latest" || version.split('.').count() == 3;
    let binds_by_default =
        exact && release.is_some_and(|release| release >= Release::new(1, 46, 0));
    Some(Image { is_custom: family == Some(Some("Custom")), release, binds_by_default })
}

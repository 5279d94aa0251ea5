//! What an EC2NodeClass says of its image, as it is written.

use touchpaper_core::{Fault, HOLE, Release, Severity, Shown, Text, Value};
use touchpaper_fleet::{Image, signs::is_near_bottlerocket};
use touchpaper_format::manifest::{Fields, Map, Object};

use crate::{
    release::{Change, Karpenter, is_v1beta1, releases_without},
    rules::REFUSES,
};

const TERMS: &str = "amiSelectorTerms";
/// How the names and SSM paths of the images that AWS publishes start.
const PUBLIC: [&str; 4] = [
    "bottlerocket-",
    "/aws/service/bottlerocket/",
    "amazon-eks-",
    "/aws/service/eks/optimized-ami/",
];

/// `amiFamily` and `amiSelectorTerms`.
pub(crate) struct Selector<'d> {
    spec: Map<'d>,
    terms: &'d [Value<'d>],
    pub(crate) family: Option<&'d Value<'d>>,
    pub(crate) alias: Option<Alias<'d>>,
}

/// Such as `bottlerocket@v1.50.0`.
pub(crate) struct Alias<'d> {
    pub(crate) value: &'d Value<'d>,
    text: Text<'d>,
}

impl Alias<'_> {
    fn family(&self) -> &str {
        self.text.as_str().split('@').next().unwrap_or_default()
    }

    pub(crate) fn version(&self) -> &str {
        self.text.as_str().split_once('@').map_or("", |(_, version)| version)
    }

    pub(crate) fn is_ours(&self) -> bool {
        is_near_bottlerocket(self.family())
    }

    pub(crate) fn is_known(&self) -> bool {
        self.text.known().is_some()
    }

    pub(crate) fn has_unknown_family(&self) -> bool {
        self.family().contains(HOLE)
    }

    pub(crate) fn is_for_another_os(&self) -> bool {
        !self.is_ours() && !self.family().is_empty() && !self.has_unknown_family()
    }

    /// A placeholder may stand for any release.
    pub(crate) fn release(&self) -> Option<Release> {
        if self.is_known() { self.version().parse().ok() } else { Some(Release::LATEST) }
    }
}

/// Whether `version` names one image, as `latest` and `v1.50.0` do.
pub(crate) fn is_exact(version: &str) -> bool {
    version == "latest" || version.split('.').count() == 3
}

impl<'d> Selector<'d> {
    pub(crate) fn of(spec: Map<'d>) -> Self {
        let terms = spec.get(TERMS).and_then(Value::as_list).unwrap_or_default();
        let alias = terms.iter().find_map(|term| term.get("alias"));
        let alias = alias.map(|value| Alias { value, text: value.as_text().unwrap_or_default() });
        Self { spec, terms, family: spec.get("amiFamily"), alias }
    }

    pub(crate) fn family_name(&self) -> Option<&'d str> {
        self.family?.as_str()
    }

    /// The family as Karpenter works it out, if that is known.
    pub(crate) fn resolved_family(&self) -> Option<&str> {
        match self.family {
            Some(family) => family.as_str(),
            None => {
                self.alias.as_ref().filter(|alias| !alias.has_unknown_family()).map(Alias::family)
            }
        }
    }

    /// The names and SSM paths in the terms.
    pub(crate) fn names(&self) -> impl Iterator<Item = &'d str> {
        self.terms.iter().filter_map(name_in).filter_map(Value::as_str)
    }

    /// What holds for the images of all its terms, if each has a name or path.
    pub(crate) fn named_image(&self) -> Option<Image> {
        let images: Option<Vec<_>> = self.terms.iter().map(image_named_in).collect();
        images?.into_iter().reduce(Image::common)
    }

    /// The terms that choose one of the images that AWS publishes by its name or path.
    pub(crate) fn public_images(&self) -> impl Iterator<Item = Image> {
        let is_public = |term: &&Value<'_>| {
            let name = name_in(term).and_then(Value::as_text).unwrap_or_default();
            term.get("owner").is_none_or(|owner| owner.as_str() == Some("amazon"))
                && PUBLIC.iter().any(|start| name.as_str().starts_with(start))
        };
        self.terms.iter().filter(is_public).filter_map(image_named_in)
    }

    pub(crate) fn has_only_public_images(&self) -> bool {
        self.public_images().count() == self.terms.len()
    }

    /// Reports what the API server or Karpenter refuses in a class that is meant for Bottlerocket.
    pub(crate) fn check(&self, fields: &mut Fields<'_>, class: Object<'_>) {
        if let Some((value, name)) = self.family.zip(self.family_name())
            && !["Bottlerocket", "Custom"].contains(&name)
        {
            let message = format!("Karpenter refuses {} as an `amiFamily`", Shown(name));
            fields.report(Fault::at(&REFUSES, value, message).did_you_mean(name, "Bottlerocket"));
        }
        let has_terms = !self.terms.is_empty();
        if let Some(alias) = &self.alias {
            fields.diagnostics.faults.extend(self.check_alias(alias));
        } else if has_terms && self.family.is_none() {
            if self.terms.iter().all(|term| term.as_table().is_some()) {
                fields.missing(self.spec, "amiFamily");
            }
        } else if !has_terms && !is_v1beta1(class) {
            fields.diagnostics.faults.extend(self.check_absent_terms(class));
        }
    }

    fn check_alias(&self, alias: &Alias<'_>) -> Option<Fault> {
        let (family, version) = (Shown(alias.family()), Shown(alias.version()));
        let pin = "write `bottlerocket@latest` or, say, `bottlerocket@v1.50.0`";
        let (message, help) = if self.terms.len() > 1 {
            ("Karpenter refuses an `alias` beside other terms".into(), "keep only the alias")
        } else if alias.is_for_another_os() {
            (
                "Karpenter refuses this `alias` with `amiFamily: Bottlerocket`".into(),
                "use `bottlerocket@latest` or a pinned release",
            )
        } else if alias.is_ours() && alias.family() != "bottlerocket" {
            let message = format!("Karpenter refuses {family} as the family of an `alias`");
            let fault = Fault::at(&REFUSES, alias.value, message);
            let help = "did you mean `bottlerocket`, in lower case?";
            return Some(fault.help(help).suggest(alias.family(), "bottlerocket"));
        } else if alias.release().is_none() {
            (format!("{version} is not a Bottlerocket release"), pin)
        } else if alias.is_known() && !is_exact(alias.version()) {
            (
                format!("Karpenter finds no image for {version}, since it needs all three numbers"),
                pin,
            )
        } else {
            return None;
        };
        Some(Fault::at(&REFUSES, alias.value, message).help(help))
    }

    fn check_absent_terms(&self, class: Object<'_>) -> Option<Fault> {
        let is_absent = match self.spec.get(TERMS) {
            Some(terms) => terms.as_list().is_some(),
            None => self.spec.entries().all(|entry| entry.name().is_some()),
        };
        // With none of these either, it can only be meant to be laid over another class.
        let is_whole = ["amiFamily", "role", "instanceProfile"]
            .iter()
            .any(|field| self.spec.get(field).is_some());
        (is_absent && is_whole && !class.is_patch).then(|| {
            let message = "the API server refuses a v1 class without `amiSelectorTerms`";
            Fault::new(&REFUSES, self.family.map_or(class.span(), Value::span), message)
                .key("spec.amiSelectorTerms")
                .help("add `amiSelectorTerms: [{alias: bottlerocket@latest}]`, or pin a release")
                .if_complete()
        })
    }
}

fn name_in<'d>(term: &'d Value<'d>) -> Option<&'d Value<'d>> {
    term.get("name").or(term.get("ssmParameter"))
}

fn image_named_in(term: &Value<'_>) -> Option<Image> {
    let name = name_in(term)?.as_text()?;
    Some(Image::named(name.as_str(), name.span()))
}

/// Reports the selector terms of any kind that have an empty `tags`, `name` or `ssmParameter`.
pub(crate) fn check_empty_terms(fields: &mut Fields<'_>, spec: Map<'_>, karpenter: Karpenter) {
    const CHANGE: Change<'_> = Change::RefusesEmptyTerms;
    if !karpenter.has(CHANGE) {
        return;
    }
    let lists = spec.entries().filter(|entry| entry.key().as_str().ends_with("SelectorTerms"));
    for entry in lists.flat_map(|list| list.value().items()).flat_map(Value::entries) {
        let Some(name @ ("tags" | "name" | "ssmParameter")) = entry.name() else { continue };
        if entry.value().as_str() != Some("") && !entry.value().is_hollow() {
            continue;
        }
        let mut message = format!("{karpenter} refuses a selector term with an empty `{name}`");
        let mut severity = Severity::Error;
        if karpenter.is_assumed_to_have(CHANGE) {
            message = format!("{message}, although {} admits it", releases_without(CHANGE));
            severity = Severity::Warning;
        }
        let fault = Fault::at_key(&REFUSES, entry, message).severity(severity);
        fields.report(fault.help("fill it in, or remove it").if_complete());
    }
}

//! Which operating system and release an EC2NodeClass boots.

use touchpaper_core::{Fault, Release, Span, Target, Text, Value, Variant, Variants};
use touchpaper_fleet::{
    Image, System,
    launch::MadeFor,
    signs::{self, is_near_bottlerocket, mentions_bottlerocket},
};
use touchpaper_format::{
    Context,
    manifest::{Fields, Map, Object, unknown_beside},
};

use crate::{
    rules::REFUSES,
    selector::{Alias, Selector, is_exact},
};

/// What a class says of its image.
#[derive(Clone, Default)]
pub(crate) struct Selection {
    pub(crate) image: Image,
    /// The system that `amiFamily` has the user data made for.
    pub(crate) made_for: Option<MadeFor>,
    /// Whether the class is Bottlerocket's, or was plainly meant to be.
    pub(crate) is_ours: bool,
    /// With the `Custom` family, Karpenter hands the user data on untouched.
    pub(crate) is_custom: bool,
    /// Whether it is one that AWS publishes, so that nothing of a cluster is built in.
    pub(crate) is_public: bool,
    /// Whether Karpenter picks the variant and architecture for each instance type.
    pub(crate) is_alias: bool,
    /// The release as Karpenter finds it written.
    pub(crate) release: Option<Release>,
    /// Whether Karpenter knows the release to bind the usual folders by itself.
    pub(crate) binds_by_default: bool,
}

pub(crate) fn select(cx: Context<'_>, fields: &mut Fields<'_>, class: Object<'_>) -> Selection {
    let spec = Map(class.value.get("spec"));
    let selector = Selector::of(spec);
    if is_for_another_os(&selector) {
        return of_another_family(cx, fields, &selector, class);
    }
    let user_data = spec.get("userData").and_then(Value::as_text);
    let has_settings = || user_data.as_ref().is_some_and(|text| holds_settings(cx, text));
    let is_our_family = selector.family_name().is_some_and(is_near_bottlerocket);
    let is_our_alias = selector.alias.as_ref().is_some_and(Alias::is_ours);
    if !(is_our_family
        || is_our_alias
        || selector.names().any(mentions_bottlerocket)
        || has_settings())
    {
        let system = selector.named_image().map_or(System::Unknown, |image| image.system);
        if let Some(placeholder) = undecided(&selector, spec) {
            let reason = "it is filled in later whether this class is for Bottlerocket";
            let unknown = unknown_beside(cx.sources, class.value, placeholder.span(), reason);
            fields.diagnostics.unknowns.push(unknown);
        }
        let image = Image::among(system, Variants::EKS, class.span());
        return Selection { image, ..Selection::default() };
    }

    selector.check(fields, class);
    let is_custom = selector.family_name() == Some("Custom");
    let help = "choose a Bottlerocket image, or the `amiFamily` and user data of this one";
    let made_for = made_for(&selector, System::Bottlerocket, help)
        .filter(|_| is_our_family || is_custom && has_settings());
    let foreign = public_image(&selector, System::Other).filter(|_| made_for.is_some());
    let (version, release) = release(&selector);
    Selection {
        image: foreign.unwrap_or_else(|| our_image(&selector, release, class.span())),
        made_for,
        is_ours: true,
        is_custom,
        is_public: is_our_alias || public_image(&selector, System::Bottlerocket).is_some(),
        is_alias: is_our_alias,
        release,
        binds_by_default: is_exact(version) && release >= Some(Release::new(1, 46, 0)),
    }
}

fn our_image(selector: &Selector<'_>, release: Option<Release>, class: Span) -> Image {
    let any_for_eks = Target::new(release, Some(Variant::among(Variants::EKS, None)));
    match (&selector.alias, selector.named_image()) {
        (Some(alias), _) => Image {
            floats: alias.version() == "latest",
            ..Image::bottlerocket(any_for_eks, alias.value.span())
        },
        (None, Some(named)) => {
            Image { system: System::Bottlerocket, target: named.target.or(any_for_eks), ..named }
        }
        (None, None) => Image::bottlerocket(any_for_eks, class),
    }
}

fn of_another_family(
    cx: Context<'_>,
    fields: &mut Fields<'_>,
    selector: &Selector<'_>,
    class: Object<'_>,
) -> Selection {
    let help = "write `amiFamily: Bottlerocket`, or choose an image of this family";
    if let Some(image) =
        public_image(selector, System::Bottlerocket).filter(|_| selector.alias.is_none())
    {
        let made_for = made_for(selector, System::Other, help);
        return Selection { image, made_for, ..Selection::default() };
    }
    let fault = match selector
        .family
        .filter(|_| selector.alias.as_ref().is_some_and(Alias::is_ours))
    {
        Some(family) => {
            let message =
                "Karpenter refuses a Bottlerocket `alias` with the `amiFamily` of another system";
            Some(Fault::at(&REFUSES, family, message).help(help).if_complete())
        }
        None => check_foreign_user_data(cx, Map(class.value.get("spec"))),
    };
    fields.diagnostics.faults.extend(fault);
    let image = Image::among(System::Other, Variants::EKS, class.span());
    Selection { image, ..Selection::default() }
}

fn public_image(selector: &Selector<'_>, system: System) -> Option<Image> {
    selector.public_images().find(|image| image.system == system)
}

fn made_for(selector: &Selector<'_>, system: System, help: &str) -> Option<MadeFor> {
    let span = selector.family?.span();
    Some(MadeFor { system, span, field: "spec.amiFamily".into(), help: help.into() })
}

/// The family decides, and without one of its own the alias does.
fn is_for_another_os(selector: &Selector<'_>) -> bool {
    match selector.family_name() {
        Some(name) if name != "Custom" => !is_near_bottlerocket(name),
        _ => selector.alias.as_ref().is_some_and(Alias::is_for_another_os),
    }
}

fn holds_settings(cx: Context<'_>, text: &Text<'_>) -> bool {
    signs::holds_settings(cx.registry, text.as_str()) && !signs::is_for_another_os(text.as_str())
}

/// The placeholder that may yet make the class Bottlerocket's.
fn undecided<'d>(selector: &Selector<'d>, spec: Map<'d>) -> Option<&'d Value<'d>> {
    let alias = selector.alias.as_ref().filter(|alias| alias.has_unknown_family());
    let family = selector.family.filter(|family| family.as_str().is_none());
    let is_placeholder =
        |text: Text<'_>| signs::first_statement(text.as_str()).is_empty() && text.known().is_none();
    let user_data =
        spec.get("userData").filter(|value| value.as_text().is_some_and(is_placeholder));
    alias.map(|alias| alias.value).or(family).or(user_data)
}

/// The version as Karpenter finds it written, and the release that it means.
fn release<'s>(selector: &'s Selector<'_>) -> (&'s str, Option<Release>) {
    if let Some(alias) = &selector.alias {
        return (alias.version(), alias.release());
    }
    let mut pieces = selector.names().flat_map(|name| name.split('-'));
    let version = pieces.find(|piece| piece.starts_with('v') && piece.contains('.'));
    (version.unwrap_or_default(), version.and_then(|version| version.parse().ok()))
}

fn check_foreign_user_data(cx: Context<'_>, spec: Map<'_>) -> Option<Fault> {
    let entry = spec.entry("userData")?;
    signs::looks_like_settings(cx.registry, entry.value().as_text()?.as_str(), false).then(|| {
        let message = "`userData` holds Bottlerocket's settings, but this class boots another operating system, which cannot read them";
        let help = "use the alias `bottlerocket@latest`, or write user data for that system";
        // A template may choose the system and the text together.
        Fault::at_key(&REFUSES, entry, message).help(help).if_complete()
    })
}

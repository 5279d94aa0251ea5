//! Which image a group boots, and which system the module makes its user data for.

use touchpaper_core::{Registry, Target, Variant, Variants};
use touchpaper_fleet::{Image, System};
use touchpaper_lang_terraform::Term;

use super::group::{FRAGMENT, Group, RELEASE, V21};
use crate::{
    launch::ami_type,
    modules::source::{EksPart, ModuleVersion},
    terms::{has_content, image, looks_like_settings},
};

/// The first version that picks its template by `ami_type`.
const FIRST_READ: ModuleVersion = [20, 9, 0];

pub(super) struct Selection {
    pub(super) image: Image,
    pub(super) template: Template,
}

/// The template for user data that the module picks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Template {
    Bottlerocket,
    Unknown,
    /// That of Amazon Linux or Windows.
    Other(Cause),
}

/// Why the module picks the template of another system.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Cause {
    /// `ami_type` says Bottlerocket, but this version goes by `platform` alone.
    LacksPlatform,
    /// `platform` says Bottlerocket, but `ami_type` or its default outranks it.
    IgnoresPlatform,
    /// `ami_type` says Bottlerocket, but the module knows that type only from this version.
    NewerAmiType(ModuleVersion),
    /// Nothing says Bottlerocket.
    NotAsked,
}

impl Template {
    fn system(self) -> System {
        match self {
            Self::Bottlerocket => System::Bottlerocket,
            Self::Unknown => System::Unknown,
            Self::Other(_) => System::Other,
        }
    }

    fn of(system: System) -> Self {
        match system {
            System::Bottlerocket => Self::Bottlerocket,
            System::Unknown => Self::Unknown,
            System::Other => Self::Other(Cause::NotAsked),
        }
    }
}

/// The first version that may have a template for the Bottlerocket type `name`.
fn first_to_know(name: &str) -> ModuleVersion {
    match ami_type::listed(name) {
        Some(listed) if !listed.ends_with("_FIPS") => FIRST_READ,
        Some(listed) if !listed.contains("_NVIDIA") => [20, 32, 0],
        _ => V21,
    }
}

fn of_platform(platform: &Term<'_>) -> Image {
    image::chosen(platform, |platform| {
        let system = match platform.constant().as_deref() {
            Some("bottlerocket") => System::Bottlerocket,
            Some(_) => System::Other,
            None => System::Unknown,
        };
        image::of_system(system, platform.span)
    })
}

impl<'s> Group<'_, 's> {
    /// What the argument `name` chooses, unless it is certainly not given.
    fn chosen_by(&self, name: &str, read: impl Fn(&Term<'s>) -> Image) -> Option<Image> {
        if self.given.lacks(name) {
            return None;
        }
        Some(self.given.get(name).map_or(image::of_system(System::Unknown, self.span), read))
    }

    pub(super) fn select(&self, registry: &Registry) -> Selection {
        let kubernetes = self.given.get("kubernetes_version").or(self.given.get("cluster_version"));
        let is_pinned = self.part == EksPart::Managed && self.wants_latest() == Some(false);
        let release = self.given.get(RELEASE).filter(|_| is_pinned);
        let by_type =
            self.chosen_by("ami_type", |name| image::of_ami_type(name, kubernetes, release));
        let platform = self.chosen_by("platform", of_platform).map(|image| image.system);
        let template = self.template(by_type.map(|image| image.system), platform);

        // Before 20.9, a self-managed group has only `ami_id`.
        let stock =
            by_type.filter(|_| self.part != EksPart::SelfManaged || self.version() >= FIRST_READ);
        let mut image = match (self.chosen_by("ami_id", image::of_id), stock) {
            _ if self.part == EksPart::UserData => image::of_system(template.system(), self.span),
            (None, Some(stock)) => {
                let floats = self.part == EksPart::SelfManaged
                    || self.wants_latest() == Some(true)
                    || release.is_some_and(|release| image::of_id(release).floats);
                Image { floats, ..stock }
            }
            // The version is only a guess, so the user data has to speak for itself.
            (None, None)
                if self.part == EksPart::SelfManaged
                    && template == Template::Bottlerocket
                    && self.call.version.is_none() =>
            {
                image::of_system(System::Unknown, self.span)
            }
            (None, None) => image::of_system(System::Other, self.span),
            // An image that cannot be seen is taken to be what the group says it is.
            (Some(own), _) if own.system == System::Unknown => match template {
                Template::Other(Cause::NotAsked) => own,
                Template::Other(_) => Image { system: System::Bottlerocket, ..own },
                _ => Image { system: template.system(), ..own },
            },
            (Some(own), _) => own,
        };
        let minor =
            kubernetes.filter(|version| version.as_parts().is_some()).and_then(Term::constant);
        let minor = minor.and_then(|version| version.strip_prefix("1.")?.parse().ok());
        image.target = Target::from(Variant::among(Variants::EKS, minor)).or(image.target);

        // Where the module may pick another template, the fragment may be meant for that.
        let is_foreign = |text| has_content(text) && !looks_like_settings(registry, text, true);
        if template == Template::Unknown && self.given.get(FRAGMENT).is_some_and(is_foreign) {
            image.system = System::Unknown;
        }
        Selection { image, template }
    }

    /// Each argument is `None` where the group does not give it.
    fn template(&self, ami_type: Option<System>, platform: Option<System>) -> Template {
        use System::{Bottlerocket, Other, Unknown};
        let version = self.version();
        let by_platform = Template::of(platform.unwrap_or(Other));
        let first = self.given.constant("ami_type").map_or(FIRST_READ, |name| first_to_know(&name));
        // A self-managed group's `ami_type` has a default, so it never gets as far as `platform`.
        let falls_back = version < if self.part == EksPart::SelfManaged { FIRST_READ } else { V21 };
        let says_ours = platform == Some(Bottlerocket);
        match ami_type {
            Some(Bottlerocket) if version >= first => Template::Bottlerocket,
            Some(Bottlerocket) if falls_back && by_platform.system() != Other => by_platform,
            Some(Bottlerocket) if version < FIRST_READ => Template::Other(Cause::LacksPlatform),
            Some(Bottlerocket) => Template::Other(Cause::NewerAmiType(first)),
            Some(Unknown) if version < FIRST_READ && platform.is_some() => by_platform,
            Some(Unknown) if falls_back && says_ours => Template::Bottlerocket,
            Some(Unknown) => Template::Unknown,
            Some(Other) if version < FIRST_READ => by_platform,
            None if falls_back => by_platform,
            _ if says_ours => Template::Other(Cause::IgnoresPlatform),
            _ => Template::Other(Cause::NotAsked),
        }
    }

    /// What `cause` means, for a message.
    pub(super) fn explain(&self, cause: Cause) -> String {
        let explanation = match cause {
            Cause::LacksPlatform => {
                "before version 20.9, the module knows Bottlerocket by `platform` alone"
            }
            Cause::IgnoresPlatform => {
                "in this version of the module, `ami_type` or its default outranks `platform`"
            }
            Cause::NewerAmiType(_) => "this version of the module does not know this `ami_type`",
            Cause::NotAsked => {
                return "the module takes this group for another operating system".into();
            }
        };
        format!("{explanation}{}", self.assumption())
    }

    pub(super) fn remedy(&self, cause: Cause) -> String {
        match cause {
            Cause::NewerAmiType([major, minor, _]) => {
                format!("use version {major}.{minor} or later of the module")
            }
            _ if self.version() < FIRST_READ => "add `platform = \"bottlerocket\"`".into(),
            _ => "give the group an `ami_type` such as \"BOTTLEROCKET_x86_64\"".into(),
        }
    }
}

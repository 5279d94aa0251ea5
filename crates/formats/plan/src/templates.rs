//! Which group or instance is launched from which template, and from which version.

use std::collections::HashMap;

use touchpaper_fleet::Digest;
use touchpaper_format_aws::{Kind, Version};

use crate::{
    attribute::Attribute,
    model::{Plan, Planned, When},
    resource::not_yet_known,
    side::Side,
};

/// How a group or an instance names its template.
#[derive(Clone, Copy)]
pub(crate) struct Reference<'p> {
    kind: Kind,
    id: Attribute<'p>,
    name: Attribute<'p>,
    version: Attribute<'p>,
}

impl<'p> Reference<'p> {
    pub(crate) fn of(user: Attribute<'p>) -> Option<Self> {
        let to_template = |block: Attribute<'p>, [id, name]: [&str; 2]| {
            (!block.value.is_null() || block.is_unknown()).then(|| Self {
                kind: Kind::LaunchTemplate,
                id: block.get(id),
                name: block.get(name),
                version: block.get("version"),
            })
        };
        let to_configuration = |name: Attribute<'p>| {
            let kind = Kind::LaunchConfiguration;
            name.is_set().then_some(Self { kind, id: name, name, version: name })
        };
        let policy = user.block("mixed_instances_policy").block("launch_template");
        let in_policy = policy.block("launch_template_specification");
        let mut all = [
            to_template(user.block("launch_template"), ["id", "name"]),
            to_template(in_policy, ["launch_template_id", "launch_template_name"]),
            to_configuration(user.get("launch_configuration")),
        ]
        .into_iter()
        .flatten();
        // The provider may leave unknown those that are not used.
        all.clone().find(|reference| reference.key().is_some()).or_else(|| all.next())
    }

    fn key(self) -> Option<&'p str> {
        self.id.text().or(self.name.text())
    }

    pub(crate) fn identity(self) -> Digest {
        self.key().filter(|_| !self.id.is_unknown()).map_or_else(not_yet_known, Digest::of)
    }

    fn version(self) -> Digest {
        if self.version.is_unknown() { not_yet_known() } else { Digest::of(self.version_name()) }
    }

    fn version_name(self) -> &'p str {
        self.version.text().unwrap_or("$Default")
    }

    /// Whether it names the version that the plan shows of `template`, as far as the plan tells.
    fn names_the_newest(self, template: &Planned, when: When) -> bool {
        let latest = |when| template.on(when).get("latest_version").value.as_u64();
        let newest = latest(when).or_else(|| Some(latest(When::Before)?.saturating_add(1)));
        let used = self.version_name().parse::<u64>().ok();
        used.zip(newest).is_none_or(|(used, newest)| used == newest)
    }
}

/// What the plan does to the version of its template that a group uses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Move {
    /// The group keeps the version that it has.
    Stays,
    /// It goes from the newest version to the next.
    ToNewest,
    /// It goes to or from a version that the plan does not show.
    Unseen,
    /// It follows `$Latest`.
    WithLatest,
    /// It follows `$Default`, and that moves.
    WithDefault,
}

impl Move {
    pub(crate) fn of(user: &Planned, template: Option<&Planned>) -> Self {
        let sides = [When::Before, When::After].map(|when| Reference::of(user.on(when)));
        let [Some(old), Some(new)] = sides else { return Self::Stays };
        let is_seen = |template| {
            old.names_the_newest(template, When::Before)
                && new.names_the_newest(template, When::After)
        };
        match new.version_name() {
            _ if old.version() != new.version() && template.is_some_and(is_seen) => Self::ToNewest,
            _ if old.version() != new.version() => Self::Unseen,
            _ if new.kind == Kind::LaunchConfiguration => Self::WithLatest,
            "$Latest" => Self::WithLatest,
            "$Default" if template.is_some_and(|own| own.changes("default_version")) => {
                Self::WithDefault
            }
            _ => Self::Stays,
        }
    }

    pub(crate) fn version(self, reference: Reference<'_>) -> Version {
        match self {
            Self::Stays | Self::Unseen => Version::Fixed(reference.version()),
            Self::ToNewest => Version::Moved(reference.version()),
            Self::WithLatest | Self::WithDefault => Version::Floating,
        }
    }
}

/// The templates on one side of a plan.
#[derive(Default)]
pub(crate) struct Templates<'p> {
    by_id_or_name: HashMap<&'p str, Vec<&'p Planned>>,
    by_address: HashMap<&'p str, &'p Planned>,
    by_module: HashMap<&'p str, Vec<&'p Planned>>,
}

impl<'p> Templates<'p> {
    pub(crate) fn new(side: Side<'p, '_>) -> Self {
        let mut index = Self::default();
        for template in side.resources().filter(|own| own.kind().is_some_and(Kind::is_template)) {
            let [id, name] = ["id", "name"].map(|key| template.on(side.when).get(key).text());
            for key in id.into_iter().chain(name.filter(|_| name != id)) {
                index.by_id_or_name.entry(key).or_default().push(template);
            }
            index.by_address.insert(&template.address, template);
            index.by_module.entry(&template.module).or_default().push(template);
        }
        index
    }

    /// The template that `user` means by `reference`, if the plan has it.
    pub(crate) fn find(
        &self,
        plan: &Plan,
        user: &Planned,
        reference: Reference<'_>,
    ) -> Option<&'p Planned> {
        let only = |candidates: Option<&Vec<&'p Planned>>| {
            let mut fitting = candidates?.iter().filter(|own| own.kind() == Some(reference.kind));
            fitting.next().copied().filter(|_| fitting.next().is_none())
        };
        match reference.key() {
            Some(key) => only(self.by_id_or_name.get(key)),
            // Until the template exists, only the configuration or their places tie the two.
            None => self
                .referred_to(plan, user)
                .or_else(|| only(self.by_module.get(user.module.as_str()))),
        }
    }

    /// Of several instances of a template, a user is taken to have the one with its own index.
    fn referred_to(&self, plan: &Plan, user: &Planned) -> Option<&'p Planned> {
        let local = user.address.strip_prefix(&user.module)?.trim_start_matches('.');
        let prefix = user.address.strip_suffix(local)?;
        let own_index = local.find('[').map_or("", |start| &local[start..]);
        let references = &plan.configured.get(&user.configured_address())?.templates;
        let mut found = references.iter().filter_map(|reference| {
            let at = |index| self.by_address.get(format!("{prefix}{reference}{index}").as_str());
            at("").or_else(|| at(own_index)).copied()
        });
        let first = found.next()?;
        found.all(|other| other.address == first.address).then_some(first)
    }
}

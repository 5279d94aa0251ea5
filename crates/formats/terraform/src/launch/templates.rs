//! Which launch template a group or an instance uses, and which version of it.

use std::{
    collections::{HashMap, HashSet},
    rc::Rc,
};

use touchpaper_core::{Fingerprint, Sources};
use touchpaper_fleet::Digest;
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Instance, Term};

use super::{Declared, Uses};
use crate::{
    search::Search,
    terms::{self, Arguments},
};

/// The launch templates and launch configurations of an environment.
pub(crate) struct Templates {
    /// By the call that each stands in, and the address of its block.
    by_block: HashMap<(Option<usize>, String), Vec<Rc<Instance>>>,
    /// By the `name` that each has in AWS.
    by_name: HashMap<String, Rc<Instance>>,
    used: HashSet<usize>,
}

fn is_template(instance: &Instance) -> bool {
    instance.kind == touchpaper_lang_terraform::Kind::Resource
        && Kind::of(&instance.type_name).is_some_and(Kind::is_template)
}

fn call_of(instance: &Instance) -> Option<usize> {
    instance.module.as_ref().map(|call| call.id)
}

/// A resource with all its arguments, unless those are past a limit.
pub(super) fn declare<'s>(
    search: &mut Search<'_, 's>,
    instance: &Instance,
) -> Option<Declared<'s>> {
    let (kind, arguments) = (Kind::of(&instance.type_name)?, search.arguments(instance)?);
    arguments.0.values().for_each(Term::claim);
    Some(Declared { arguments, ..Declared::new(search, kind, instance) })
}

impl Templates {
    pub(crate) fn new(search: &mut Search<'_, '_>, all: &[Rc<Instance>]) -> Self {
        let (mut by_block, mut by_name) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for template in all.iter().filter(|instance| is_template(instance)) {
            let block = format!("{}.{}", template.type_name, template.name);
            by_block.entry((call_of(template), block)).or_default().push(template.clone());
            let name = search.evaluator.argument(template, "name");
            by_name.extend(name.and_then(|name| Some((name.value.constant()?, template.clone()))));
        }
        Self { by_block, by_name, used: HashSet::new() }
    }

    pub(super) fn is_used(&self, template: &Instance) -> bool {
        self.used.contains(&template.id)
    }

    /// The use that `user` makes of the template with this ID or name, in this `version`.
    pub(crate) fn used_by<'s>(
        &mut self,
        search: &mut Search<'_, 's>,
        user: &Instance,
        id: &Term<'s>,
        version: Option<&Term<'s>>,
    ) -> Uses<'s> {
        let sources = search.cx.sources;
        let found = self.find(sources, user, id);
        let Some((template, instance)) = found.and_then(|own| Some((declare(search, &own)?, own)))
        else {
            let version = version_of(sources, version, None);
            return Uses { template: None, identity: terms::digest(sources, id), version };
        };
        self.used.insert(instance.id);
        let followed =
            version.and_then(|version| self.attribute(sources, user, version, &instance));
        let version = match followed.as_deref() {
            _ if template.kind == Kind::LaunchConfiguration => Version::Newest,
            Some("latest_version") => Version::Newest,
            Some("default_version") => {
                default_version(sources, &template.arguments, Version::Newest)
            }
            _ => version_of(sources, version, Some(&template.arguments)),
        };
        let identity = Digest::of(search.moves.origin(instance.address()));
        Uses { template: Some(template), identity, version }
    }

    fn find(&self, sources: &Sources, user: &Instance, id: &Term<'_>) -> Option<Rc<Instance>> {
        match (id.reference(), id.constant()) {
            (Some(reference), _) => Some(reference.instance.clone()).filter(|own| is_template(own)),
            (None, Some(name)) => self.by_name.get(&name).cloned(),
            (None, None) => self.written_in(sources, user, id),
        }
    }

    /// Under a key that is not known, only the spelling of `term` says which block is meant.
    fn written_in(
        &self,
        sources: &Sources,
        user: &Instance,
        term: &Term<'_>,
    ) -> Option<Rc<Instance>> {
        let (block, _key) = sources.text_at(term.span)?.split_once('[')?;
        match &self.by_block.get(&(call_of(user), block.to_owned()))?[..] {
            [only] => Some(only.clone()),
            several => several.iter().find(|own| own.key == user.key).cloned(),
        }
    }

    /// The attribute of `template` that `term` is.
    fn attribute(
        &self,
        sources: &Sources,
        user: &Instance,
        term: &Term<'_>,
        template: &Instance,
    ) -> Option<String> {
        let (instance, attribute) = match term.reference() {
            Some(reference) => (reference.instance.clone(), reference.attribute()?),
            None => {
                let attribute = sources.text_at(term.span)?.rsplit('.').next()?;
                (self.written_in(sources, user, term)?, attribute)
            }
        };
        (instance.id == template.id).then(|| attribute.to_owned())
    }
}

/// The version that a text names. None is `$Default`. `template` has the template's arguments.
pub(crate) fn version_of(
    sources: &Sources,
    version: Option<&Term<'_>>,
    template: Option<&Arguments<'_>>,
) -> Version {
    let written = version.map_or(Some("$Default".to_owned()), Term::constant);
    match (written.as_deref(), template) {
        (Some("$Default"), Some(template)) => default_version(sources, template, Version::Floating),
        (Some("$Default" | "$Latest"), _) => Version::Floating,
        (Some(number), _) => Version::Fixed(Digest::of(number)),
        (None, _) => {
            Version::Unknown(Digest::of_all(version.map(|own| terms::digest(sources, own))))
        }
    }
}

/// The default version of `template`, which is `if_it_moves` for a template that keeps it the newest.
pub(crate) fn default_version(
    sources: &Sources,
    template: &Arguments<'_>,
    if_it_moves: Version,
) -> Version {
    let of = |name| template.get(name).map(|value| terms::digest(sources, value));
    let as_it_was = Digest::unknown(Fingerprint::of("the default so far"));
    match template.flag("update_default_version", false) {
        Some(true) => if_it_moves,
        Some(false) => Version::Fixed(of("default_version").unwrap_or(as_it_was)),
        None => Version::Unknown(Digest::of_all(
            ["update_default_version", "default_version"].into_iter().filter_map(of),
        )),
    }
}

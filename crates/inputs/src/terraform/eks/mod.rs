//! terraform-aws-modules/eks and its submodules, from version 18 on.

mod group;
mod selection;
mod version;

use touchpaper_core::Span;
use touchpaper_syntax::hcl::Block;

use super::{
    evaluate::Evaluator,
    term::{Field, Object, Term},
};
use version::{Called, Version};

/// The argument that holds a group's fragment.
pub(super) const FRAGMENT: &str = "bootstrap_extra_args";

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Managed,
    SelfManaged,
    /// The `_user_data` submodule, called directly.
    UserDataOnly,
}

#[derive(Clone, Copy)]
struct Group<'g, 's> {
    kind: Kind,
    /// `None` where nothing pins it.
    version: Option<Version>,
    own: &'g Object<'s>,
    defaults: &'g Object<'s>,
    /// The arguments of the `module` block.
    call: &'g Object<'s>,
    /// Where the module is named. What it adds is reported there.
    source: Span,
}

impl<'g, 's> Group<'g, 's> {
    /// An attribute of the group replaces the default whole.
    fn get(&self, name: &str) -> Option<&'g Field<'s>> {
        let field = self.own.fields.get(name).or_else(|| self.defaults.fields.get(name));
        field.filter(|field| !field.value.is_null())
    }

    /// Whether `name` may be set by something that cannot be seen.
    fn may_hide(&self, name: &str) -> bool {
        self.own.get(name).is_none()
            && (self.own.is_open || self.defaults.is_open && self.defaults.get(name).is_none())
    }

    fn flag(&self, name: &str, default: bool) -> Option<bool> {
        match self.get(name) {
            _ if self.may_hide(name) => None,
            Some(field) => field.value.constant()?.parse().ok(),
            None => Some(default),
        }
    }

    /// Where the version is not known, it is the newest that reads what the call uses.
    fn version(&self) -> Version {
        if self.version.is_none()
            && self.get("platform").is_some()
            && self.get("ami_type").is_none()
        {
            return version::NEWEST_WITH_PLATFORM;
        }
        let is_older = self.get("platform").is_some()
            || !self.defaults.fields.is_empty()
            || self.kind != Kind::UserDataOnly && self.call.get("cluster_version").is_some();
        self.version.unwrap_or(if is_older { version::NEWEST_20 } else { version::NEWEST })
    }
}

pub(super) fn check<'s>(module: &mut Evaluator<'_, 's>, block: &Block<'s>) {
    let Some(source) = block.body.get("source").filter(|_| block.kind == "module") else { return };
    let address = module.evaluate(source).constant().unwrap_or_default();
    let Some((called, tag)) = version::called(&address) else { return };
    let pin = block.body.get("version").and_then(|pin| module.evaluate(pin).constant());
    let version = pin.as_deref().or(tag).and_then(version::newest_allowed);
    if version.is_some_and(|[major, ..]| major < 18) {
        return;
    }
    let none = Object::default();
    for instance in module.instances(block) {
        let Some(call) = instance.as_object() else { continue };
        let base = Group {
            kind: Kind::Managed,
            version,
            own: call,
            defaults: &none,
            call,
            source: source.span,
        };
        match called {
            Called::Group(kind) => Group { kind, ..base }.check(module),
            Called::Cluster => {
                check_groups(module, base, "eks_managed_node_group");
                check_groups(
                    module,
                    Group { kind: Kind::SelfManaged, ..base },
                    "self_managed_node_group",
                );
            }
        }
        instance.claim();
    }
}

fn check_groups<'s>(module: &mut Evaluator<'_, 's>, base: Group<'_, 's>, family: &str) {
    let Some(groups) = base.call.get(&format!("{family}s")) else { return };
    if !module.afford(groups.size) {
        return;
    }
    let defaults = Vec::from_iter(base.call.get(&format!("{family}_defaults")).cloned());
    let defaults = module.merge(&defaults, base.source);
    let unseen = Object { is_open: true, ..Object::default() };
    let members = |groups: Term<'s>| match groups.as_object() {
        Some(groups) => groups.values().flat_map(Term::alternatives).collect(),
        None => groups.alternatives(),
    };
    for group in groups.alternatives().into_iter().flat_map(|groups| members(groups.term)) {
        if !group.term.is_null() {
            let own = group.term.as_object().unwrap_or(&unseen);
            Group { own, defaults: &defaults, ..base }.check(module);
        }
    }
}

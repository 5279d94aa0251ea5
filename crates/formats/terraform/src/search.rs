//! The state of the search for node groups in one environment of a root.

use touchpaper_core::{Fingerprint, Sources};
use touchpaper_fleet::{Digest, EnvironmentName, NodeGroup};
use touchpaper_format::{Context, Description, manifest::Manifest};
use touchpaper_lang_terraform::{Evaluator, Instance, Shape, Term};
use touchpaper_syntax::template::{Condition, Part};

use crate::{moves::Moves, own_result::OwnResults, terms::Arguments};

pub(crate) struct Search<'m, 's> {
    pub(crate) cx: Context<'s>,
    pub(crate) evaluator: Evaluator<'m, 's>,
    pub(crate) environment: Option<EnvironmentName>,
    pub(crate) own_results: &'m OwnResults<'s>,
    pub(crate) moves: Moves,
    pub(crate) found: Description<'s>,
}

/// What decides whether something is there at all, as far as that is not known.
#[derive(Clone, Default)]
pub(crate) struct Existence {
    pub(crate) conditions: Vec<Condition>,
    /// What unknown collections that it is a member of are computed from.
    pub(crate) doubts: Vec<Fingerprint>,
}

impl Existence {
    pub(crate) fn of(instance: &Instance) -> Self {
        let doubts = Vec::from_iter(instance.doubt.map(|doubt| doubt.fingerprint()));
        Self { conditions: instance.conditions.clone(), doubts }
    }

    /// Adds the argument `switch`, such as `create`. It returns `None` if that is off.
    pub(crate) fn and_if(
        mut self,
        sources: &Sources,
        given: &Arguments<'_>,
        switch: &str,
    ) -> Option<Self> {
        match (given.flag(switch, true), given.get(switch)) {
            (Some(false), _) => return None,
            (None, Some(value)) => self.doubts.push(value.fingerprint(sources)),
            _ => {}
        }
        Some(self)
    }

    pub(crate) fn digest(&self) -> Option<Digest> {
        let conditions = self.conditions.iter().map(Digest::of_condition);
        conditions.chain(self.doubts.iter().copied().map(Digest::unknown)).reduce(Digest::and)
    }
}

impl<'s> Search<'_, 's> {
    /// The arguments of `instance`, unless they are past a limit.
    pub(crate) fn arguments(&mut self, instance: &Instance) -> Option<Arguments<'s>> {
        let all = self.evaluator.arguments(instance);
        let object = all.as_object().filter(|_| self.evaluator.afford(all.size))?;
        Some(Arguments(object.clone()))
    }

    /// The members of a list or a map as a list, as a `dynamic` block takes them.
    pub(crate) fn members(&mut self, collection: &Term<'s>) -> Term<'s> {
        self.evaluator.map(collection, collection.span, &mut |evaluator, branch| {
            let Some(map) = branch.as_object() else { return branch.clone() };
            let mut items: Vec<_> = map.values().cloned().collect();
            items.extend(map.rest.map(|rest| Term::unknown(branch.span, rest)));
            evaluator.make(Shape::List(items), branch.span, Vec::new())
        })
    }

    pub(crate) fn add_group(&mut self, group: NodeGroup<'s>, existence: &Existence) {
        let (environment, condition) = (self.environment.clone(), existence.digest());
        self.found.groups.push(NodeGroup { environment, condition, ..group });
    }

    /// Says that the manifests from the `first` on are applied by `resource`.
    pub(crate) fn note_applier(&mut self, first: usize, resource: &Instance) {
        let applier = Digest::of(self.moves.origin(resource.address()));
        for manifest in &mut self.found.manifests[first..] {
            manifest.applied_by = Some(manifest.applied_by.map_or(applier, |own| own.and(applier)));
        }
    }

    pub(crate) fn add_manifest(&mut self, parts: Vec<Part<'s>>, existence: &Existence) {
        let mut manifest = Manifest::template(parts).in_environment(self.environment.as_ref());
        manifest.condition = existence.digest();
        self.found.manifests.push(manifest);
    }
}

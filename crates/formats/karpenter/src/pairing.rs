//! Which EC2NodeClass each NodePool means.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Fault, Shown, Text, Unknown, Value};
use touchpaper_fleet::{Diagnostics, Digest, System};
use touchpaper_format::{
    Context, Nearest, ObjectName, in_likest_environment,
    manifest::{Fields, Map, Object},
};

use crate::{
    class::Class,
    rules::{AMBIGUOUS_CLASS, REFUSES},
    schema,
};

pub(crate) const CLASS: &str = "EC2NodeClass";
pub(crate) const POOL: &str = "NodePool";
const REFERENCE: &str = "spec.template.spec.nodeClassRef.name";

struct Classes<'c, 'd> {
    cx: Context<'d>,
    all: &'c [Class<'d>],
    by_name: Nearest<'d, usize>,
    /// By environment, and by a name that a build has taken from it.
    renamed: HashMap<(Option<&'d str>, &'d str), usize>,
}

/// The pools of each of `classes`, and what is to be said of those that have none.
pub(crate) fn pair<'d>(
    cx: Context<'d>,
    classes: &[Class<'d>],
    pools: impl Iterator<Item = Object<'d>>,
) -> (Vec<Vec<Object<'d>>>, Diagnostics) {
    let (index, has_ours) = (Classes::new(cx, classes), classes.iter().any(Class::is_ours));
    let (mut pools_of_each, mut diagnostics) =
        (vec![Vec::new(); classes.len()], Diagnostics::default());
    for pool in pools.take_while(|_| !cx.budget.is_overrun()) {
        let Some(reference) = class_reference(pool) else {
            if has_ours && pool.value.find(REFERENCE).is_none() {
                diagnostics.absorb(lacks_reference(cx, pool).in_environment(pool.environment));
            }
            continue;
        };
        match index.meant_by(pool, &reference) {
            Ok(meant) => meant.into_iter().for_each(|class| pools_of_each[class].push(pool)),
            Err(found) => diagnostics.absorb(found.in_environment(pool.environment)),
        }
    }
    (pools_of_each, diagnostics)
}

/// Why `pool` names no class.
fn lacks_reference(cx: Context<'_>, pool: Object<'_>) -> Diagnostics {
    // The reference itself may stand one level off.
    let mut fields = Fields::new(cx.sources);
    fields.check_placement(pool.value, &schema::POOL);
    let misplaced = fields.finish("", pool.value);
    if !misplaced.faults.is_empty() || pool.is_patch || pool.has_gaps {
        return misplaced;
    }
    let mut fields = Fields::new(cx.sources);
    let spec = Map(pool.value.find("spec.template.spec").filter(|own| own.as_table().is_some()));
    match spec.get("nodeClassRef") {
        None => fields.missing(spec, "nodeClassRef"),
        Some(reference) if reference.as_table().is_some() => {
            fields.missing(Map(Some(reference)), "name")
        }
        Some(_) => {}
    }
    fields.finish("", pool.value)
}

/// The name of the EC2NodeClass that `pool` uses. Other clouds have other kinds of class.
fn class_reference(pool: Object<'_>) -> Option<Text<'_>> {
    let reference = pool.value.find("spec.template.spec.nodeClassRef")?;
    let is_ec2 = reference.get("kind").and_then(Value::as_str).is_none_or(|kind| kind == CLASS);
    reference.get("name").filter(|_| is_ec2)?.as_text()
}

fn environment(object: Object<'_>) -> Option<&str> {
    object.environment.map(|name| &**name)
}

impl<'c, 'd> Classes<'c, 'd> {
    fn new(cx: Context<'d>, all: &'c [Class<'d>]) -> Self {
        let (mut by_name, mut renamed) = (Nearest::default(), HashMap::new());
        let objects = all.iter().map(|class| class.object).enumerate();
        for (position, class) in objects.filter(|(_, class)| !class.is_patch) {
            let name = class.name_as(CLASS);
            by_name.add(&name, environment(class), class.file_name, position);
            cx.references.offer(class.reference_to(name));
            for former in class.former_names {
                renamed.insert((environment(class), former.as_str()), position);
            }
        }
        Self { cx, all, by_name, renamed }
    }

    /// The positions of the classes with which `pool` makes a group.
    fn meant_by(&self, pool: Object<'d>, reference: &Text<'_>) -> Result<Vec<usize>, Diagnostics> {
        let name = ObjectName { kind: CLASS, name: reference.as_str().to_owned() };
        let nearest = self.by_name.find(&name, environment(pool), pool.file_name);
        let is_at_home =
            nearest.first().is_some_and(|at| self.all[*at].object.environment == pool.environment);
        if !is_at_home && let Some(at) = self.renamed.get(&(environment(pool), &name.name)) {
            return Err(self.left_behind(reference, &self.all[*at]));
        }
        if !self.cx.budget.spend(nearest.len(), reference.span()) {
            return Ok(Vec::new());
        }
        let nearest = in_likest_environment(environment(pool), nearest, |at| {
            environment(self.all[at].object)
        });
        match nearest[..] {
            [] => {
                self.cx.references.want(pool.reference_to(name));
                Err(self.absent(pool, reference))
            }
            [_] => Ok(nearest),
            _ if pool.environment.is_none() && self.are_one_object(&nearest) => Ok(nearest),
            _ if nearest.iter().all(|at| !self.all[*at].is_ours()) => Ok(Vec::new()),
            [first, second, ..] => Err(self.ambiguous(pool, reference, [first, second])),
        }
    }

    /// Whether these are one class as it is written, each in an environment of its own.
    fn are_one_object(&self, positions: &[usize]) -> bool {
        let objects = || positions.iter().map(|at| self.all[*at].object);
        let place =
            |class: Object<'d>| (class.file_name, self.cx.sources.resolve(class.span()).range());
        objects().map(place).collect::<HashSet<_>>().len() == 1
            && objects().map(environment).collect::<HashSet<_>>().len() == positions.len()
    }

    /// A change leaves it alone as long as it does `objects`.
    fn unknown(
        &self,
        objects: &[Object<'_>],
        reference: &Text<'_>,
        reason: &'static str,
    ) -> Unknown {
        let parts = objects.iter().flat_map(|object| {
            let launch = object.value.find("spec.template").or(object.value.get("spec"));
            let content = launch.and_then(|value| Digest::of_value(self.cx.sources, value));
            [Some(Digest::of(object.name())), content, object.unseen_lines]
        });
        let digest = Digest::of_all(parts.flatten());
        Unknown::new(reference.span(), reason).computed_from(digest.fingerprint())
    }

    fn absent(&self, pool: Object<'_>, reference: &Text<'_>) -> Diagnostics {
        let reason = "this NodePool's EC2NodeClass is not among the files, so it is not known what its nodes run";
        let mut diagnostics = Diagnostics::from(self.unknown(&[pool], reference, reason));
        diagnostics.notes_when_rendered.push(format!(
            "NodePool {} is left out: its EC2NodeClass {} is not among the files",
            Shown(&pool.name()),
            Shown(reference.as_str())
        ));
        diagnostics
    }

    fn ambiguous(&self, pool: Object<'_>, reference: &Text<'_>, two: [usize; 2]) -> Diagnostics {
        let reason = "several EC2NodeClasses have this name and none is nearer than the rest, so it is not known which this NodePool means";
        let mut diagnostics = Diagnostics::from(self.unknown(&[pool], reference, reason));
        let [first, second] = two.map(|at| self.all[at].object.file_name);
        let message = format!(
            "it is ambiguous which EC2NodeClass {} this NodePool means: {first} and {second} both have one",
            Shown(reference.as_str())
        );
        let help = "keep the pool in the same file or folder as its class, and no other of that name beside it";
        let fault = Fault::new(&AMBIGUOUS_CLASS, reference.span(), message);
        diagnostics.faults_when_rendered.push(fault.key(REFERENCE).help(help));
        diagnostics
    }

    /// kustomize renames a class, but does not know that a pool refers to it.
    fn left_behind(&self, reference: &Text<'_>, class: &Class<'_>) -> Diagnostics {
        if class.system() == System::Other {
            return Diagnostics::default();
        }
        let message = format!(
            "the EC2NodeClass {} is renamed to {} and this reference is not, so the pool launches nothing",
            Shown(reference.as_str()),
            Shown(&class.object.name())
        );
        let help = "have kustomize follow it, with a `nameReference` for `spec/template/spec/nodeClassRef/name` under `configurations`";
        Fault::new(&REFUSES, reference.span(), message).key(REFERENCE).help(help).into()
    }
}

//! The AWS provider's own resources.

use std::rc::Rc;

use touchpaper_core::Fingerprint;
use touchpaper_fleet::Digest;
use touchpaper_format_aws::{Kind, Version};
use touchpaper_lang_terraform::{Instance, Shape, Term};

use super::{
    Declared, Templates, Uses,
    cases::{self, Case},
    describe,
    templates::declare,
};
use crate::search::{Existence, Search};

/// The blocks that lead to a launch template.
const WAYS_TO_TEMPLATE: [&[&str]; 2] = [
    &["launch_template"],
    &["mixed_instances_policy", "launch_template", "launch_template_specification"],
];

/// Adds the groups and instances among `all`.
pub(crate) fn add_users(
    search: &mut Search<'_, '_>,
    all: &[Rc<Instance>],
    templates: &mut Templates,
) {
    for instance in
        all.iter().filter(|own| Kind::of(&own.type_name).is_some_and(|kind| !kind.is_template()))
    {
        let Some(owner) = declare(search, instance) else { continue };
        let existence = Existence::of(instance);
        let owner = owner.in_case(&Case::of(&existence));
        let Some((id, version)) = template_named_by(search, &owner) else {
            add(search, &existence, &owner, None);
            continue;
        };
        for branch in id.alternatives() {
            let mut existence = existence.clone();
            existence.conditions.extend(branch.conditions);
            let version = version.as_ref().map(|version| Case::of(&existence).narrow(version));
            let version = version.filter(|version| !version.is_null());
            let uses = (!branch.term.is_null())
                .then(|| templates.used_by(search, instance, &branch.term, version.as_ref()));
            add(search, &existence, &owner, uses.map(|uses| as_applied(&owner, uses)).as_ref());
        }
    }
}

/// Adds the templates among `all` that nothing is known to use.
pub(crate) fn add_unused(search: &mut Search<'_, '_>, all: &[Rc<Instance>], templates: &Templates) {
    for instance in all.iter().filter(|own| Kind::of(&own.type_name).is_some_and(Kind::is_template))
    {
        if !templates.is_used(instance)
            && let Some(template) = declare(search, instance)
        {
            add(search, &Existence::of(instance), &template, None);
        }
    }
}

fn add<'s>(
    search: &mut Search<'_, 's>,
    existence: &Existence,
    owner: &Declared<'s>,
    uses: Option<&Uses<'s>>,
) {
    cases::add_each(search, existence, &owner.choices(uses), &mut |search, case| {
        describe(search, &owner.in_case(case), uses.map(|uses| uses.in_case(case)).as_ref())
    });
}

/// A group that ignores changes to the version stays on the one that it has.
fn as_applied<'s>(owner: &Declared<'s>, uses: Uses<'s>) -> Uses<'s> {
    let names_the_version =
        |path: &Vec<String>| path.len() > 1 && path.last().is_some_and(|last| last == "version");
    let follows_by_itself = matches!(uses.version, Version::Floating);
    if follows_by_itself || !owner.ignored.iter().any(names_the_version) {
        return uses;
    }
    Uses { version: Version::Fixed(Digest::unknown(Fingerprint::of("the version so far"))), ..uses }
}

/// The ID or name of the template that `owner` uses, and its version. The first is null in the
/// branches that have none.
fn template_named_by<'s>(
    search: &mut Search<'_, 's>,
    owner: &Declared<'s>,
) -> Option<(Term<'s>, Option<Term<'s>>)> {
    let mut choices = Vec::new();
    if let Some(name) = owner.arguments.get("launch_configuration") {
        choices.push((name.clone(), Term::leaf(Shape::Null, name.span)));
    }
    for way in WAYS_TO_TEMPLATE {
        let Some(mut blocks) = owner.arguments.get(way[0]).cloned() else { continue };
        for name in &way[1..] {
            blocks = in_block(search, &blocks, &[name]);
        }
        let id = in_block(
            search,
            &blocks,
            &["id", "name", "launch_template_id", "launch_template_name"],
        );
        choices.push((id, in_block(search, &blocks, &["version"])));
    }
    // Each may be there under a condition, and only one can be.
    let first_given = |search: &mut Search<'_, 's>, id: &Term<'s>, [own, other]: [&Term<'s>; 2]| {
        search
            .evaluator
            .map(id, id.span, &mut |_, id| if id.is_null() { other } else { own }.clone())
    };
    let (mut id, mut version) = choices.pop()?;
    for (own_id, own_version) in choices {
        version = first_given(search, &own_id, [&own_version, &version]);
        id = first_given(search, &own_id, [&own_id, &id]);
    }
    Some((id, Some(version)))
}

/// The first of these arguments that the one block in `blocks` has.
fn in_block<'s>(search: &mut Search<'_, 's>, blocks: &Term<'s>, names: &[&str]) -> Term<'s> {
    let sources = search.cx.sources;
    search.evaluator.map(blocks, blocks.span, &mut |evaluator, blocks| {
        let block = blocks.as_list().and_then(<[_]>::first).unwrap_or(blocks);
        evaluator.map(block, block.span, &mut |_, block| {
            let block = if let Shape::Many(any) = &block.shape { any } else { block };
            let null = Term::leaf(Shape::Null, block.span);
            match block.as_object() {
                Some(arguments) => {
                    let mut given = names.iter().filter_map(|name| arguments.get(name));
                    given.find(|value| !value.is_null()).cloned().unwrap_or(null)
                }
                None if block.is_null() => null,
                None => Term::unknown(block.span, block.fingerprint(sources)),
            }
        })
    })
}

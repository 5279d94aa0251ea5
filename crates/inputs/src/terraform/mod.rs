//! Terraform and OpenTofu, read statically.
//!
//! A module is evaluated as far as its own text allows. Each known consumer then claims and checks
//! what it is given, and what nothing claimed is checked if it looks like ours.

mod deliver;
mod eks;
mod evaluate;
mod image;
mod instance;
mod manifest;
mod parts;
mod rules;
mod stray;
mod term;

use touchpaper_core::{Fault, Source};
use touchpaper_syntax::{hcl, template::Part};

use crate::{recognise::mentions_bottlerocket, run::Run};
use evaluate::Evaluator;
pub(crate) use rules::RULES;

/// Checks the user data in one module. `files` are the HCL files of its folder.
pub(crate) fn check<'s>(run: &mut Run<'s>, files: &[Source<'s>]) {
    let may_matter = |file: &Source<'_>| {
        let words = ["settings", "EC2NodeClass", "bootstrap_extra_args", "file(", "filebase64("];
        run.was_named(*file)
            || mentions_bottlerocket(file.text())
            || words.iter().any(|word| file.text().contains(word))
    };
    if !files.iter().any(may_matter) {
        return;
    }
    let mut bodies = Vec::new();
    for file in files {
        match hcl::parse(run.sources, *file) {
            Ok(body) => bodies.push(body),
            Err(fault) if run.was_named(*file) || shows_signs(run, *file) => run.report(*fault),
            Err(_) => {}
        }
    }

    let mut module = Evaluator::new(run, files, &bodies);
    let blocks = || bodies.iter().flat_map(|body| &body.blocks);
    for block in blocks() {
        eks::check(&mut module, block);
        instance::check(&mut module, block);
    }
    blocks().for_each(|block| module.visit(block));
    // Only `.tfvars` and Terragrunt's files have these.
    for attribute in bodies.iter().flat_map(|body| &body.attributes) {
        module.evaluate(&attribute.value);
    }
    stray::check(&mut module);
    module.finish();
}

/// The parts of a template file, with every variable unknown.
pub(crate) fn template<'s>(
    run: &mut Run<'s>,
    file: Source<'s>,
) -> Result<Vec<Part<'s>>, Box<Fault>> {
    let segments = hcl::parse_template(run.sources, file)?;
    let mut module = Evaluator::new(run, &[file], &[]);
    let parts = module.join_segments(&segments).0;
    module.finish();
    Ok(parts)
}

/// Whether a file that cannot be read has to do with Bottlerocket.
fn shows_signs(run: &Run<'_>, file: Source<'_>) -> bool {
    mentions_bottlerocket(file.text()) || run.is_user_data(file.text())
}

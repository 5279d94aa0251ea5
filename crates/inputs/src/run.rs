//! One pass over a set of inputs.

use std::{collections::BTreeMap, ops::Deref};

use touchpaper_core::{Fault, Registry, Source, Sources, Target, limits};

use crate::{
    Input, Options, Outcome, Purpose,
    draft::Draft,
    input::{File, Format},
    rules::NOT_RENDERABLE,
};

/// How many nodes are compiled in parallel before their faults are counted.
#[cfg(feature = "rayon")]
const BATCH: usize = 512;

/// Everything that a run found.
#[derive(Default)]
pub struct Results {
    /// The compiled nodes, in the order of the inputs.
    pub nodes: Vec<Outcome>,
    /// The nodes that were left out because another was asked for.
    pub other_nodes: Vec<String>,
    /// The faults of the inputs and of the compiled nodes.
    pub faults: Vec<Fault>,
    /// How many keys, values and lines were placeholders.
    pub unchecked: usize,
    /// Things worth saying that are not faults.
    pub notes: Vec<String>,
    /// What ties these inputs to other files.
    pub links: Links,
}

/// What ties inputs to other files, for a caller that checks a repository piece by piece.
#[derive(Clone, Debug, Default)]
pub struct Links {
    /// The name of each EC2NodeClass, and whether it is Bottlerocket's.
    pub classes: Vec<(String, bool)>,
    /// The classes that NodePools name and that are not among the inputs.
    pub wanted_classes: Vec<String>,
    /// The files that Terraform reads, which have been checked in that light.
    pub consumed: Vec<String>,
    /// The folder and the ending of each template whose path Terraform computes.
    pub templates: Vec<(String, String)>,
    /// The files that a kustomization uses as patches, relative to its folder.
    pub patches: Vec<String>,
}

/// What stays the same throughout a run.
#[derive(Clone, Copy)]
pub(crate) struct Context<'s> {
    pub(crate) registry: &'s Registry,
    pub(crate) sources: &'s Sources,
    pub(crate) options: &'s Options,
    pub(crate) purpose: Purpose,
}

impl Context<'_> {
    /// The flags outrank what an input `says`, which outranks the configuration.
    pub(crate) fn target(self, says: Target) -> Target {
        self.options.target.or(says).or(self.options.fallback_target)
    }
}

pub(crate) struct Run<'s> {
    pub(crate) cx: Context<'s>,
    pub(crate) results: Results,
    /// The files that the user named, as opposed to those found in a folder.
    named: Vec<&'s str>,
    /// The files that Terraform has read.
    read: BTreeMap<String, Option<Source<'s>>>,
}

impl<'s> Deref for Run<'s> {
    type Target = Context<'s>;

    fn deref(&self) -> &Context<'s> {
        &self.cx
    }
}

/// Reads `inputs` as one set, and compiles every node that they describe.
pub fn run(
    registry: &Registry,
    sources: &Sources,
    options: &Options,
    purpose: Purpose,
    inputs: impl IntoIterator<Item = Input>,
) -> Results {
    let cx = Context { registry, sources, options, purpose };
    let mut run = Run::new(cx, Results::default());
    let mut files: Vec<File<'_>> = inputs.into_iter().filter_map(|input| run.open(input)).collect();

    if purpose == Purpose::Merge {
        run.user_data_files(&files);
        return run.results;
    }
    let terraform: Vec<_> = files.extract_if(.., |file| file.format == Format::Terraform).collect();
    run.terraform_files(&terraform);
    files.retain(|file| !run.read.contains_key(file.source.name()));
    for file in files.extract_if(.., |file| purpose == Purpose::Check && file.is_template()) {
        run.template_file(file);
    }
    let manifests: Vec<_> = files.extract_if(.., |file| file.format == Format::Yaml).collect();
    run.manifest_files(&manifests);
    run.user_data_files(&files);
    run.results.links.consumed = run.read.into_keys().collect();
    run.results
}

impl<'s> Run<'s> {
    pub(crate) fn new(cx: Context<'s>, results: Results) -> Self {
        Self { cx, results, named: Vec::new(), read: BTreeMap::new() }
    }

    pub(crate) fn report(&mut self, fault: Fault) {
        self.results.faults.push(fault);
    }

    pub(crate) fn count_unchecked(&mut self, count: usize) {
        self.results.unchecked += count;
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.results.notes.contains(&note) {
            self.results.notes.push(note);
        }
    }

    /// Compiles `drafts`, or the one that was asked for.
    pub(crate) fn finish(&mut self, mut drafts: Vec<Draft<'_>>) {
        if let Some(wanted) = &self.cx.options.node {
            let others = drafts.extract_if(.., |draft| draft.name != *wanted);
            self.results.other_nodes.extend(others.map(|draft| draft.name));
        }
        let (cx, mut drafts) = (self.cx, drafts.into_iter());
        while let Some(next) = drafts.as_slice().first() {
            if self.results.faults.len() > limits::FINDINGS {
                return self.report(limits::too_many_findings(next.node.span()));
            }
            // Waking the threads costs as much as compiling a few nodes.
            #[cfg(feature = "rayon")]
            if drafts.len() >= 8 && cx.purpose != Purpose::Check {
                use rayon::prelude::*;
                let batch: Vec<_> = drafts.by_ref().take(BATCH).collect();
                let compiled: Vec<_> =
                    batch.into_par_iter().map(|draft| draft.compile(cx)).collect();
                compiled.into_iter().for_each(|node| self.keep(node));
                continue;
            }
            drafts.next().into_iter().for_each(|draft| self.keep(draft.compile(cx)));
        }
    }

    fn keep(&mut self, (node, faults, unchecked): (Outcome, Vec<Fault>, usize)) {
        self.results.nodes.push(node);
        self.results.faults.extend(faults);
        self.results.unchecked += unchecked;
    }

    /// Whether the user named this file, so that a fault in it counts whatever it holds.
    pub(crate) fn was_named(&self, source: Source<'_>) -> bool {
        self.named.contains(&source.name())
    }

    /// A file that Terraform reads. It is then not checked on its own.
    pub(crate) fn read_file(&mut self, path: &str) -> Option<Source<'s>> {
        let Context { options, sources, .. } = self.cx;
        let read =
            || Some(sources.add(path, options.resolver.as_ref()?.terraform_file(path).ok()?));
        *self.read.entry(path.to_owned()).or_insert_with(read)
    }

    fn terraform_files(&mut self, files: &[File<'s>]) {
        let mut modules: BTreeMap<&str, Vec<Source<'s>>> = BTreeMap::new();
        for file in files {
            let name = file.source.name();
            if self.purpose != Purpose::Check {
                let fault = Fault::new(
                    &NOT_RENDERABLE,
                    file.source.span(0..0),
                    "Terraform is checked, not rendered",
                );
                self.report(
                    fault.help(
                        "use `touchpaper check`, or have Terraform call `touchpaper terraform`",
                    ),
                );
                continue;
            }
            #[cfg(not(feature = "terraform"))]
            self.not_built_in(*file, "terraform");
            self.named.extend((!file.discovered).then_some(name));
            modules
                .entry(name.rsplit_once(['/', '\\']).map_or("", |(folder, _)| folder))
                .or_default()
                .push(file.source);
        }
        #[cfg(feature = "terraform")]
        for module in modules.values() {
            crate::terraform::check(self, module);
        }
    }

    #[cfg(not(feature = "manifests"))]
    fn manifest_files(&mut self, files: &[File<'s>]) {
        files.iter().for_each(|file| self.not_built_in(*file, "nodespec"));
    }

    #[cfg(not(feature = "toml"))]
    fn user_data_files(&mut self, files: &[File<'s>]) {
        files.iter().for_each(|file| self.not_built_in(*file, "toml"));
    }
}

//! Evaluates tasks together, and has the engine judge the node groups that they describe.

use std::sync::Arc;

use touchpaper_core::{Budget, Finding, NotChecked, SecretPlaces, Sources, Stage, conceal};
use touchpaper_files::{Dependencies, Reader, SharedFiles, Unreadable, path::base_name};
use touchpaper_fleet::{
    Engine, JudgedGroup, Judgement, NodeGroup, System, UserData,
    engine::{explain_unfilled, name_uses_of_lines},
    signs,
};
use touchpaper_format::{
    Context, Description, Entry, File, Reference, References, read, recognise::is_candidate,
};
use touchpaper_syntax::template::Part;

use super::{
    survey::{JobScope, Survey},
    tasks::Task,
};
use crate::{Profile, formats::FORMATS};

/// Tasks that were evaluated together, and all that came of them.
pub(crate) struct Job {
    pub(crate) tasks: Vec<Task>,
    pub(super) dependencies: Dependencies,
    /// Of the configuration that its own files had.
    pub(super) config: u64,
    pub(super) offers: Vec<Reference>,
    pub(crate) wants: Vec<Reference>,
    pub(crate) outcome: Arc<Outcome>,
    /// What there is now, if the input is a plan.
    pub(crate) before: Option<Arc<Outcome>>,
}

/// What was found, with its places.
#[derive(Default)]
pub(crate) struct Outcome {
    /// Each alternative of each group, with its own findings. A mere check keeps none.
    pub(crate) groups: Vec<(JudgedGroup, Vec<Finding>)>,
    /// For the places of their settings.
    pub(crate) sources: Arc<Sources>,
    pub(crate) secrets: SecretPlaces,
    /// The environment of each Bottlerocket group.
    pub(crate) environments: Vec<Option<Arc<str>>>,
    pub(crate) findings: Vec<Finding>,
    pub(crate) not_checked: Vec<NotChecked>,
    /// Those places that belong to no one group.
    pub(crate) outside_groups: Vec<NotChecked>,
    /// What is not known, and counts only if node groups come or go with it.
    pub(crate) may_hide_groups: Vec<NotChecked>,
    pub(super) notes: Vec<String>,
    pub(crate) findings_when_rendered: Vec<Finding>,
    pub(crate) notes_when_rendered: Vec<String>,
}

impl Outcome {
    /// Whether it has anything to do with Bottlerocket.
    pub(super) fn has_substance(&self) -> bool {
        self.environments.len() + self.findings.len() + self.not_checked.len() > 0
    }
}

impl Job {
    /// The same job with what there is now as its outcome, if its input is a plan.
    pub(crate) fn as_before(&self) -> Option<Self> {
        let (offers, wants) = Default::default();
        let outcome = self.before.clone()?;
        Some(Self {
            tasks: self.tasks.clone(),
            dependencies: Dependencies::default(),
            config: self.config,
            offers,
            wants,
            outcome,
            before: None,
        })
    }

    pub(super) fn own_files(&self) -> impl Iterator<Item = &String> {
        self.tasks.iter().flat_map(Task::files)
    }

    /// Whether it ties the same files together as `other`, so that it can take its place.
    pub(super) fn has_same_ties(&self, other: &Self) -> bool {
        let (own, its) = (&self.dependencies, &other.dependencies);
        (&own.judged, &own.templates, &self.offers, &self.wants)
            == (&its.judged, &its.templates, &other.offers, &other.wants)
    }

    pub(super) fn config_of(survey: &Survey, tasks: &[Task]) -> u64 {
        let configs =
            tasks.iter().flat_map(Task::files).filter_map(|file| survey.configs.of(file).ok());
        configs.fold(0, |all, config| touchpaper_core::keyed_hash((all, config.hash)))
    }

    pub(super) fn run(survey: &Survey, shared: &SharedFiles, tasks: Vec<Task>) -> Self {
        let (compiler, sources) = (&survey.compiler, Arc::new(shared.sources()));
        let files = Reader::new(&*survey.files, &sources).sharing(shared);
        let (budget, references) = (Budget::default(), References::default());
        let home = tasks.iter().flat_map(Task::files).next().map_or("", String::as_str);
        let cx = Context {
            registry: compiler.registry(),
            sources: &sources,
            files: &files,
            budget: &budget,
            options: &compiler.options,
            formats: FORMATS,
            scope: &JobScope { survey, home },
            references: &references,
        };
        let profile = profile_for(survey, &tasks);
        let engine = Engine {
            registry: cx.registry,
            sources: &sources,
            budget: &budget,
            choose_target: &|place, environment, says| cx.target(place, environment, says),
            how_to_decode: cx.options.how_to_decode(),
            printed: compiler.detail.is_printed.then(|| cx.gzip(compiler.gzipped)),
            keeps_settings: compiler.detail.keeps_settings || profile.is_some(),
        };
        let judge = |groups: Vec<NodeGroup<'_>>| engine.judge_all(groups);

        let (mut description, yaml_files) = describe(cx, &tasks);
        let before = description.before.take().filter(|_| compiler.detail.keeps_settings);
        let before = before.map(|before| read::judge_description(cx, *before, &judge));
        if before.is_some() {
            // What there is now refers to nothing outside the plan.
            drop(references.take());
        }
        let mut judgement = read::judge_description(cx, description, &judge);
        if let Some(profile) = profile {
            for group in &mut judgement.groups {
                let found = profile.check(cx.registry, group);
                group.diagnostics.absorb(found);
            }
        }
        judgement.diagnostics.faults.extend(budget.fault());
        for file in yaml_files {
            read::list_if_unread(cx, file, &mut judgement);
            read::trace_origins(cx, file, &mut judgement);
        }

        let before = before.map(|before| Arc::new(locate(survey, &sources, before)));
        let outcome = Arc::new(locate(survey, &sources, judgement));
        let ([offers, wants], mut dependencies) = (references.take(), files.into_dependencies());
        for file in tasks.iter().flat_map(Task::files) {
            dependencies.judged.remove(file);
        }
        Self {
            config: Self::config_of(survey, &tasks),
            tasks,
            dependencies,
            offers,
            wants,
            outcome,
            before,
        }
    }
}

/// The strictest profile that the files of `tasks` ask for. Only a check is held to one.
fn profile_for(survey: &Survey, tasks: &[Task]) -> Option<Profile> {
    let of_file = |file: &String| survey.configs.of(file).ok()?.compiler.profile;
    let strictest = tasks.iter().flat_map(Task::files).filter_map(of_file).max();
    strictest.filter(|_| !survey.compiler.detail.keeps_settings)
}

fn describe<'s>(cx: Context<'s>, tasks: &[Task]) -> (Description<'s>, Vec<File<'s>>) {
    let (mut description, mut yaml_files) = (Description::default(), Vec::new());
    for (position, format) in FORMATS.iter().enumerate() {
        let own = tasks.iter().filter_map(|task| match task {
            Task::Entry(owner, entry) if *owner == position => Some(entry),
            _ => None,
        });
        let entries: Vec<_> = own.filter(|entry| is_worth_evaluating(cx, entry)).collect();
        if let Some(files) = format.by_name.filter(|_| !entries.is_empty()) {
            description.absorb((files.describe)(cx, &entries));
        }
    }
    for task in tasks {
        if let Task::File { name, is_template } = task {
            let (found, yaml_file) = read::describe_file(cx, name, *is_template);
            description.absorb(found);
            yaml_files.extend(yaml_file);
        }
    }
    if cx.options.all_user_data {
        merge_into_first(cx, &mut description.groups);
    }
    (description, yaml_files)
}

/// Most calls that were not surveyed are archives, keys, or strings that only look like paths. They
/// are read here, so that the job runs again if one of them changes.
fn is_worth_evaluating(cx: Context<'_>, entry: &Entry) -> bool {
    let may_have_signs = |name: &String| match cx.files.text(name) {
        Ok(file) => {
            is_candidate(FORMATS, base_name(name))
                || signs::mentions_bottlerocket(file.text())
                || signs::mentions_settings(cx.registry, file.text())
        }
        Err(Unreadable::Missing) => cx.files.meant_by(name, &entry.name).is_some(),
        Err(_) => is_candidate(FORMATS, base_name(name)),
    };
    let leads_to_signs = |call: &String| {
        if !cx.files.is_folder(call) {
            return may_have_signs(call);
        }
        !cx.files.folders_in(call).is_empty() || cx.files.files_in(call).iter().any(may_have_signs)
    };
    entry.unsurveyed_calls.is_empty() || entry.unsurveyed_calls.iter().any(leads_to_signs)
}

/// Makes each group's text a later source of the first group's user data.
fn merge_into_first<'s>(cx: Context<'s>, groups: &mut Vec<NodeGroup<'s>>) {
    let later: Vec<_> = groups.drain(groups.len().min(1)..).collect();
    let source_of = |group: NodeGroup<'s>| match group.user_data {
        UserData::Written(written) if let [Part::Text(_, span, _)] = written.parts[..] => {
            cx.sources.of(span)
        }
        _ => None,
    };
    if let Some(NodeGroup { user_data: UserData::Written(first), .. }) = groups.first_mut() {
        first.later_sources = later.into_iter().filter_map(source_of).collect();
    }
}

fn locate(survey: &Survey, sources: &Arc<Sources>, mut judgement: Judgement) -> Outcome {
    name_uses_of_lines(sources, &mut judgement);
    explain_unfilled(sources, &mut judgement);
    let keeps_settings = survey.compiler.detail.keeps_settings;
    let is_reported = |finding: &Finding| {
        // Whatever is allowed, input that cannot be read is never rendered or compared.
        let loses_input = keeps_settings && finding.is_error() && finding.stage() == Stage::Input;
        let config = finding.location().and_then(|place| survey.configs.of(place.file()).ok());
        let compiler = config.as_ref().map_or(&survey.compiler, |config| &config.compiler);
        loses_input || !finding.is_silenced() && !compiler.allows(finding.code())
    };
    let counts: Vec<usize> = judgement.all_diagnostics().map(|found| found.faults.len()).collect();
    let mut faults = Vec::new();
    judgement.change_faults(|fault| {
        faults.push(fault);
        None
    });
    let mut findings = sources.locate_each(faults);

    let mut outcome = Outcome::default();
    let all = || judgement.all_diagnostics();
    outcome.not_checked =
        sources.locate_unchecked(all().flat_map(|found| found.unknowns.clone()).collect());
    outcome.notes = all().flat_map(|found| &found.notes).map(|note| conceal(note)).collect();
    let mut seen = std::collections::HashSet::new();
    for group in judgement.groups.iter().filter(|group| group.system == System::Bottlerocket) {
        if seen.insert((&group.environment, &group.name, sources.resolve(group.span))) {
            outcome.environments.push(group.environment.clone());
        }
    }
    if keeps_settings {
        outcome.outside_groups = sources.locate_unchecked(judgement.diagnostics.unknowns.clone());
        outcome.may_hide_groups =
            sources.locate_unchecked(judgement.diagnostics.unknowns_when_compared.clone());
        outcome.findings_when_rendered =
            sources.locate(all().flat_map(|found| found.faults_when_rendered.clone()).collect());
        outcome.findings_when_rendered.retain(is_reported);
        outcome.notes_when_rendered =
            all().flat_map(|found| &found.notes_when_rendered).map(|note| conceal(note)).collect();
        let mut of_groups = findings.iter().skip(counts[0]);
        for (group, count) in judgement.groups.into_iter().zip(&counts[1..]) {
            let own = of_groups.by_ref().take(*count).filter(|finding| is_reported(finding));
            outcome.groups.push((group, own.cloned().collect()));
        }
        (outcome.sources, outcome.secrets) = (sources.clone(), SecretPlaces::of(sources));
    }
    findings.retain(is_reported);
    Finding::put_in_order(&mut findings);
    Outcome { findings, ..outcome }
}

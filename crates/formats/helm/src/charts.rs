//! Renders charts, and says what Helm would refuse.

use std::{collections::HashMap, rc::Rc};

use touchpaper_core::{Fault, Fingerprint, Span, Unknown, Value};
use touchpaper_files::path;
use touchpaper_fleet::{Diagnostics, signs};
use touchpaper_format::{Context, Description, manifest::Manifest};
use touchpaper_lang_helm::{Chart, Failure, Release, Rendered, has_string};
use touchpaper_syntax::template;

use crate::{Deployment, printed, rules::CHART_FAILS, unused};

/// The charts that have been opened. Keep one for all releases, so that each chart is parsed once.
pub struct Charts<'s> {
    cx: Context<'s>,
    opened: HashMap<String, Option<Rc<Opened<'s>>>>,
}

pub(crate) struct Opened<'s> {
    pub(crate) chart: Chart<'s>,
    /// Whether its templates or defaults have to do with Bottlerocket.
    has_signs: bool,
    /// Whether its branches have been checked with no values.
    is_explored: std::cell::Cell<bool>,
}

/// Whether a deployment is known to give a chart all of its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    All,
    /// A pipeline may set more.
    Guessed,
}

/// What shows that a template may print a node's object, or its settings.
fn wanted_words(cx: Context<'_>) -> Vec<String> {
    let mut words = vec!["[settings".to_owned()];
    for kind in cx.formats.kinds() {
        words.push(if kind.has_common_name {
            format!("{}/v", kind.group)
        } else {
            kind.name.to_owned()
        });
    }
    words.sort_unstable();
    words.dedup();
    words
}

fn shows_signs(cx: Context<'_>, text: &str) -> bool {
    signs::mentions_bottlerocket(text) || signs::mentions_settings(cx.registry, text)
}

fn values_show_signs(cx: Context<'_>, values: &Value<'_>) -> bool {
    has_string(values, &|text| shows_signs(cx, text))
}

impl<'s> Charts<'s> {
    /// None yet.
    pub fn new(cx: Context<'s>) -> Self {
        Self { cx, opened: HashMap::new() }
    }

    /// The manifests of a release, or `None` if no chart lies where it says.
    ///
    /// The chart and the values files count as judged, so no environments are guessed for them.
    pub fn deploy<'a>(&mut self, deployment: &Deployment<'a>) -> Option<Description<'a>>
    where
        's: 'a,
    {
        let opened = self.open(&deployment.chart)?;
        Some(describe(self.cx, &opened, std::slice::from_ref(deployment), Values::All))
    }

    pub(crate) fn open(&mut self, folder: &str) -> Option<Rc<Opened<'s>>> {
        let cx = self.cx;
        let open = || {
            let chart = Chart::open(cx.files, cx.budget, folder, wanted_words(cx))?;
            let has_signs = chart.template_files().any(|file| shows_signs(cx, file.text()))
                || chart.defaults().any(|defaults| values_show_signs(cx, defaults));
            Some(Rc::new(Opened { chart, has_signs, is_explored: false.into() }))
        };
        self.opened.entry(folder.to_owned()).or_insert_with(open).clone()
    }
}

/// Describes several releases of one chart, and checks what none of them uses.
pub(crate) fn describe<'a>(
    cx: Context<'a>,
    opened: &Opened<'a>,
    deployments: &[Deployment<'a>],
    values: Values,
) -> Description<'a> {
    let (chart, mut description) = (&opened.chart, Description::default());
    let mut leftovers = unused::Leftovers::default();
    chart.folders().for_each(|folder| cx.files.mark_judged(&path::join(folder, "Chart.yaml")));
    for deployment in deployments.iter().take_while(|_| !cx.budget.is_overrun()) {
        let (release, mut diagnostics) = deployment.release(cx);
        if !chart.may_print_wanted(&release.values) {
            continue;
        }
        let rendered = chart.render(cx.files, cx.budget, &release);
        mark_judged(cx, chart, deployment, &rendered);
        leftovers.add(cx, chart, &release, &rendered, deployment.environment.as_ref());
        diagnostics.faults.extend(chart.faults());
        let mut diagnostics = match has_signs(cx, opened, &release, &rendered) {
            true => what_helm_refuses(cx, diagnostics.faults, &rendered, values),
            false => Diagnostics::default(),
        };
        diagnostics.unfilled.extend(unfilled(cx, &rendered));
        description.diagnostics.absorb(diagnostics.in_environment(deployment.environment.as_ref()));
        for output in rendered.outputs {
            let manifest = Manifest::template(printed::prepare(cx, output));
            let mut manifest = manifest.in_environment(deployment.environment.as_ref());
            manifest.condition = deployment.condition;
            description.manifests.push(manifest);
        }
    }
    if leftovers.has_releases() && opened.has_signs && !opened.is_explored.replace(true) {
        description.unused.extend(leftovers.branches(cx, chart));
    }
    description.absorb(leftovers.into_values(cx.sources));
    description
}

fn has_signs(
    cx: Context<'_>,
    opened: &Opened<'_>,
    release: &Release<'_>,
    rendered: &Rendered,
) -> bool {
    opened.has_signs
        || release.values.iter().any(|layer| values_show_signs(cx, layer))
        || rendered.outputs.iter().any(|output| shows_signs(cx, &template::outline(&output.parts)))
}

/// A template that is not run cannot print a node's object or its settings, so it needs no check either.
fn mark_judged(
    cx: Context<'_>,
    chart: &Chart<'_>,
    deployment: &Deployment<'_>,
    rendered: &Rendered,
) {
    chart.template_files().for_each(|file| cx.files.mark_judged(file.name()));
    chart.folders().for_each(|folder| cx.files.mark_judged(&path::join(folder, "values.yaml")));
    deployment.files().for_each(|name| cx.files.mark_judged(name));
    for used in &rendered.used {
        let whole_file = cx.sources.of(*used).filter(|file| {
            !file.name().is_empty()
                && file.text().len() - used.range().len() <= '\u{feff}'.len_utf8()
        });
        whole_file.into_iter().for_each(|file| cx.files.mark_judged(file.name()));
    }
}

fn what_helm_refuses(
    cx: Context<'_>,
    unreadable: Vec<Fault>,
    rendered: &Rendered,
    values: Values,
) -> Diagnostics {
    let mut diagnostics =
        Diagnostics { unknowns: rendered.unknowns.clone(), ..Diagnostics::default() };
    for fault in unreadable {
        // Something else may fill a values file in before Helm reads it.
        let is_template = |text| template::blanks(text).next().is_some() || text.contains("%{");
        let source = cx.sources.of(fault.span());
        if source.is_some_and(|source| {
            source.is_template()
                || !source.name().contains("templates/") && is_template(source.text())
        }) {
            diagnostics.unknown(
                fault.span(),
                "from here on these values cannot be read; check what `helm template` prints",
            );
        } else {
            diagnostics.report(fault);
        }
    }
    for failure @ Failure { span, reason } in rendered.failures.iter().copied() {
        if values == Values::Guessed && failure.may_lack_values() {
            let action = Fingerprint::of((reason, cx.sources.text_at(span)));
            diagnostics.unknowns.push(Unknown::new(span, reason).computed_from(action));
        } else {
            let help =
                "correct the template or the values; `helm template` prints nothing until then";
            diagnostics.report(
                Fault::new(&CHART_FAILS, span, format!("Helm stops here: {reason}")).help(help),
            );
        }
    }
    diagnostics
}

/// Actions in a value or a file stay as they are, unless that goes through `tpl`.
fn unfilled(cx: Context<'_>, rendered: &Rendered) -> Vec<(Span, &'static str)> {
    let has_actions =
        |used: &&Span| cx.sources.text_at(**used).is_some_and(|text| text.contains("{{"));
    let advice = "Helm fills in a value or a file only if the template passes it through `tpl`";
    rendered.used.iter().filter(has_actions).map(|used| (*used, advice)).collect()
}

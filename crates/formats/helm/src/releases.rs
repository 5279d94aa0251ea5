//! Renders the releases of a chart, and says what Helm would refuse.

use std::cell::Cell;

use touchpaper_core::{Fault, Fingerprint, Span, Unknown, Value, without_byte_order_mark};
use touchpaper_files::path;
use touchpaper_fleet::{Diagnostics, signs};
use touchpaper_format::{
    Context, Description,
    manifest::{Manifest, Strictness},
};
use touchpaper_lang_helm::{Chart, Failure, Rendered, has_string};
use touchpaper_syntax::template;

use crate::{Deployment, printed, rules::CHART_FAILS, unused::Leftovers};

pub(crate) struct Opened<'s> {
    pub(crate) chart: Chart<'s>,
    /// Whether its templates or defaults have to do with Bottlerocket.
    pub(crate) has_signs: bool,
    /// Whether it has been rendered. What holds for any values is checked the first time.
    pub(crate) is_explored: Cell<bool>,
}

/// Whether a deployment is known to give a chart all of its values.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Values {
    All,
    /// A pipeline may set more.
    Guessed,
}

pub(crate) fn shows_signs(cx: Context<'_>, text: &str) -> bool {
    signs::mentions_bottlerocket(text) || signs::mentions_settings(cx.registry, text)
}

pub(crate) fn values_show_signs(cx: Context<'_>, values: &Value<'_>) -> bool {
    has_string(values, &|text| shows_signs(cx, text))
}

impl<'s> Opened<'s> {
    /// Describes several releases, and checks what none of them uses.
    pub(crate) fn describe<'a>(
        &self,
        cx: Context<'a>,
        deployments: &[Deployment<'a>],
        values: Values,
    ) -> Description<'a>
    where
        's: 'a,
    {
        let (chart, mut description) = (&self.chart, Description::default());
        let mut leftovers = Leftovers::default();
        chart.folders().for_each(|folder| cx.files.mark_judged(&path::join(folder, "Chart.yaml")));
        for deployment in deployments.iter().take_while(|_| !cx.budget.is_overrun()) {
            let (mut release, unreadable) = deployment.release(cx);
            let gives_signs = release.values.iter().any(|layer| values_show_signs(cx, layer));
            // The files of a chart that is passed over are checked alone, which a deployer's own values are not.
            let must_check_values = gives_signs && values == Values::All;
            if !must_check_values && !chart.may_print_wanted(&release.values) {
                continue;
            }
            let has_only_defaults = values == Values::Guessed && release.values.is_empty();
            if has_only_defaults && !cx.options.defaults_are_values {
                release.needs_value = Some(needs_value);
            }
            let rendered = chart.render(cx.files, cx.budget, &release);
            leftovers.add(cx, chart, &release, &rendered, deployment.environment.as_ref());
            let prints_signs = || {
                rendered
                    .outputs
                    .iter()
                    .any(|output| shows_signs(cx, &template::outline(&output.parts)))
            };
            if self.has_signs || gives_signs || prints_signs() {
                let diagnostics = what_helm_refuses(cx, chart, unreadable, &rendered, values);
                description
                    .diagnostics
                    .absorb(diagnostics.in_environment(deployment.environment.as_ref()));
            }
            description.absorb(manifests(cx, deployment, rendered, has_only_defaults));
        }
        if leftovers.has_releases() && !self.is_explored.replace(true) {
            // A template that is not run can print nothing about a node, so it needs no check either.
            chart.template_files().for_each(|file| cx.files.mark_judged(file.name()));
            chart
                .folders()
                .for_each(|folder| cx.files.mark_judged(&path::join(folder, "values.yaml")));
            description
                .unused
                .extend(self.has_signs.then(|| leftovers.branches(cx, chart)).flatten());
        }
        description.absorb(leftovers.into_values(cx.sources));
        description
    }
}

/// Whether an empty value after the start of a `line` would leave a setting, a string or a release
/// empty. A class needs no user data.
fn needs_value(line: &str) -> bool {
    (line.ends_with(['"', '@']) || line.ends_with("= ")) && !line.contains("userData")
}

/// A list's items may stand as far left as its key, and `[]` may not. Such a default is meant to be replaced.
fn has_empty_list_at_margin(text: &str) -> bool {
    let lines: Vec<&str> = text.lines().filter(|line| !line.trim().is_empty()).collect();
    let indent = |line: &str| line.len() - line.trim_start_matches([' ', '-']).len();
    lines
        .windows(2)
        .any(|pair| matches!(pair[1].trim(), "[]" | "null") && indent(pair[1]) <= indent(pair[0]))
}

fn manifests<'a>(
    cx: Context<'a>,
    deployment: &Deployment<'_>,
    rendered: Rendered,
    has_only_defaults: bool,
) -> Description<'a> {
    let mut description = Description::default();
    deployment.files().for_each(|name| cx.files.mark_judged(name));
    for used in rendered.used {
        let Some((file, text)) = cx.sources.of(used).zip(cx.sources.text_at(used)) else {
            continue;
        };
        if !file.name().is_empty() && text.len() == without_byte_order_mark(file.text()).len() {
            cx.files.mark_judged(file.name());
        }
        if text.contains("{{") {
            let advice =
                "Helm fills in a value or a file only if the template passes it through `tpl`";
            description.diagnostics.unfilled.push((used, advice));
        }
    }
    for output in rendered.outputs {
        let lacks_list =
            has_only_defaults && has_empty_list_at_margin(&template::outline(&output.parts));
        let manifest = Manifest::template(printed::prepare(cx, output));
        let mut manifest = manifest.in_environment(deployment.environment.as_ref());
        manifest.condition = deployment.condition;
        manifest.applied_by = deployment.identity;
        manifest.keeps_last_key = true;
        if lacks_list {
            manifest.strictness = Strictness::Never;
        }
        description.manifests.push(manifest);
    }
    description
}

fn what_helm_refuses(
    cx: Context<'_>,
    chart: &Chart<'_>,
    unreadable: Vec<Fault>,
    rendered: &Rendered,
    values: Values,
) -> Diagnostics {
    let mut diagnostics = Diagnostics::default();
    diagnostics.faults.extend(chart.template_faults().cloned());
    diagnostics.unknowns.extend(&rendered.unknowns);
    for fault in unreadable.into_iter().chain(chart.values_faults().cloned()) {
        if may_be_filled_in(cx, fault.span()) {
            let reason =
                "from here on these values cannot be read; check what `helm template` prints";
            diagnostics.unknown(fault.span(), reason);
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

/// Whether something else may fill in the values at `place` before Helm reads them.
fn may_be_filled_in(cx: Context<'_>, place: Span) -> bool {
    cx.sources.of(place).is_some_and(|source| {
        source.is_template()
            || source.text().contains("%{")
            || !template::all_blanks(source).is_empty()
    })
}

//! Checks the branches that no release takes, and the settings in values that none prints.

use std::collections::{BTreeMap, BTreeSet};

use touchpaper_core::{Entry, Sources, Span, Table, Unknown, Value};
use touchpaper_fleet::{
    Digest, EnvironmentName, Image, NodeGroup, System, signs, user_data::Written,
};
use touchpaper_format::{
    Context, Description, Unused,
    manifest::{Built, Manifest},
};
use touchpaper_lang_helm::{Chart, Output, Release, Rendered};
use touchpaper_syntax::template::{self, Part};

use crate::printed;

/// What the releases of one chart have left over.
#[derive(Default)]
pub(crate) struct Leftovers<'a> {
    releases: usize,
    printed: BTreeSet<Span>,
    used: BTreeSet<Span>,
    /// Settings that no template is seen to take, by their places.
    idle: BTreeMap<Span, Manifest<'a>>,
    /// What may reach a node by a way that is not followed.
    elsewhere: Description<'a>,
}

/// A string with settings in one layer of values.
struct Found<'v, 'a> {
    keys: Vec<&'v str>,
    value: &'v Value<'a>,
    /// A later layer replaces it, or the outermost list around it, as a whole: how many keys lead to that, and its place.
    depth: usize,
    replaced_with: Span,
}

impl<'a> Leftovers<'a> {
    pub(crate) fn add(
        &mut self,
        cx: Context<'a>,
        chart: &Chart<'a>,
        release: &Release<'a>,
        rendered: &Rendered,
        environment: Option<&EnvironmentName>,
    ) {
        self.releases += 1;
        self.printed.extend(&rendered.printed);
        self.used.extend(&rendered.used);
        let layers: Vec<&Value<'a>> = chart.defaults().chain(&release.values).collect();
        let mut found = Vec::new();
        for layer in &layers {
            find_settings(cx, layer, &mut Vec::new(), &mut found, None);
        }
        let mut first_elsewhere = None;
        for Found { keys, value, depth, replaced_with } in found {
            let at_keys = |layer: &&Value<'a>| {
                keys[..depth].iter().try_fold(*layer, |value, key| value.get(key)).map(Value::span)
            };
            let is_overridden =
                layers.iter().rev().find_map(at_keys).is_some_and(|top| top != replaced_with);
            if is_overridden || rendered.used.contains(&value.span()) {
                continue;
            }
            let goes_elsewhere = chart.may_use_unseen(&keys);
            if value.as_str().is_some_and(signs::is_bottlerocket_choice) {
                first_elsewhere = first_elsewhere.or(goes_elsewhere.then(|| value.span()));
            } else if goes_elsewhere {
                self.elsewhere.manifests.push(alone(&keys, value).in_environment(environment));
            } else {
                self.idle.insert(value.span(), alone(&keys, value));
            }
        }
        if let Some(span) = first_elsewhere {
            let reason = "this chooses Bottlerocket for a template or a subchart that is not read; check what `helm template` prints";
            let values = Digest::of_all(
                layers.iter().filter_map(|layer| Digest::of_value(cx.sources, layer)),
            );
            let inputs = values.fingerprint().and(chart.fingerprint(cx.files));
            self.elsewhere
                .diagnostics
                .unknowns
                .push(Unknown::new(span, reason).computed_from(inputs));
        }
    }

    pub(crate) fn has_releases(&self) -> bool {
        self.releases > 0
    }

    pub(crate) fn into_values(mut self, sources: &Sources) -> Description<'a> {
        self.idle.retain(|span, _| !self.used.contains(span));
        let idle = self.idle.into_iter().map(|(span, manifest)| Unused {
            description: manifest.into(),
            places: vec![sources.resolve(span)],
        });
        Description { unused: idle.collect(), ..self.elsewhere }
    }

    /// The chart with no values at all, to be checked where no release has printed its text.
    pub(crate) fn branches(&self, cx: Context<'a>, chart: &Chart<'a>) -> Option<Unused<'a>> {
        let rendered = chart.render_for_any_values(cx.files, cx.budget);
        let places: Vec<Span> = rendered.printed.difference(&self.printed).copied().collect();
        let is_untaken = |span: Span| {
            let next = places
                .partition_point(|place| *place <= span.with_range(span.range().start..usize::MAX));
            places[..next].last().is_some_and(|place| place.contains(span))
        };
        let has_place =
            |output: &Output| printed::places_of(&output.parts).into_iter().any(is_untaken);
        let prepare = |output: &Output| with_every_header(printed::prepare(cx, output.clone()));
        let mut description = Description::default();
        description.manifests.extend(
            rendered
                .outputs
                .iter()
                .filter(|output| has_place(output))
                .map(|output| Manifest::template(prepare(output))),
        );
        for output in &rendered.uncalled {
            if signs::looks_like_settings(cx.registry, &template::outline(&output.parts), false) {
                description.groups.push(NodeGroup {
                    image: Image { system: System::Bottlerocket, ..Image::default() },
                    user_data: Written::on_unknown_way(prepare(output)).into(),
                    ..NodeGroup::new(&output.name, "helm", output.span)
                });
            }
        }
        (!places.is_empty()).then_some(Unused { description, places })
    }
}

/// A table's header may have a condition of its own, which those of its keys imply.
fn with_every_header(parts: Vec<Part<'_>>) -> Vec<Part<'_>> {
    let is_header = |parts: &[Part<'_>]| {
        let text = if parts.iter().all(|part| matches!(part, Part::Text(..))) {
            template::outline(parts)
        } else {
            String::new()
        };
        text.trim().starts_with('[')
            && text.trim().ends_with(']')
            && text.trim().lines().count() == 1
    };
    let mut kept = Vec::new();
    for part in parts {
        match part {
            Part::If(_, then, otherwise) if otherwise.is_empty() && is_header(&then) => {
                kept.extend(then)
            }
            Part::If(condition, then, otherwise) => kept.push(Part::If(
                condition,
                with_every_header(then),
                with_every_header(otherwise),
            )),
            Part::Repeat(body) => kept.push(Part::Repeat(with_every_header(body))),
            other => kept.push(other),
        }
    }
    kept
}

/// Adds each string that has settings or chooses Bottlerocket in `value`, with the keys that lead to it or to its list.
fn find_settings<'v, 'a>(
    cx: Context<'_>,
    value: &'v Value<'a>,
    keys: &mut Vec<&'v str>,
    found: &mut Vec<Found<'v, 'a>>,
    list: Option<(usize, Span)>,
) {
    if value.as_text().is_some_and(|text| {
        signs::mentions_settings(cx.registry, text.as_str())
            || signs::is_bottlerocket_choice(text.as_str())
    }) {
        let (depth, replaced_with) = list.unwrap_or((keys.len(), value.span()));
        found.push(Found { keys: keys.clone(), value, depth, replaced_with });
    }
    for item in value.as_list().unwrap_or_default() {
        find_settings(cx, item, keys, found, list.or(Some((keys.len(), value.span()))));
    }
    for entry in value.entries() {
        keys.push(entry.key().as_str());
        find_settings(cx, entry.value(), keys, found, list);
        keys.pop();
    }
}

/// A document that has nothing but `value`, under its `keys`.
fn alone<'a>(keys: &[&str], value: &Value<'a>) -> Manifest<'a> {
    let wrap = |inner: Value<'a>, key: &&str| {
        Table::from_entries(vec![Entry::new((*key).to_owned(), inner)], |_, _| {}).into()
    };
    let value = keys.iter().rev().fold(value.clone(), wrap);
    Manifest::built(vec![Built { value, former_names: Vec::new() }])
}

//! One rendering of a chart.

use std::collections::BTreeSet;

use touchpaper_core::{Budget, Fingerprint, Span, Unknown, Value as Input};
use touchpaper_files::Reader;
use touchpaper_syntax::template::Part;

use crate::{
    chart::{Chart, Interest, Listed},
    context,
    evaluate::Evaluator,
    failure::Failure,
    manifest,
    text::{Choice, Test, Text},
    value::Value,
    values::{self, Decoder, Enabled, Layers},
    work::{GivenUp, Work},
};

/// How a chart is installed. Any of it may be [unknown](touchpaper_core::Data::Unknown), in whole or in part.
#[derive(Clone, Debug, Default)]
pub struct Release<'a> {
    /// Without one it is `release-name`, as for `helm template`.
    pub name: Option<Input<'a>>,
    /// Without one it is `default`.
    pub namespace: Option<Input<'a>>,
    /// The layers over the chart's defaults, of which the last wins. An unquoted number is a float,
    /// as in a values file, and a [`Data::Integer`](touchpaper_core::Data::Integer) is what `--set` gives.
    pub values: Vec<Input<'a>>,
    /// What takes the place of the chart's version, if whatever deploys it sets another.
    pub version: Option<Unknown>,
}

/// What one template prints.
#[derive(Clone)]
pub struct Output {
    /// As in Helm's `# Source:` comment, such as `nodes/templates/class.yaml`.
    pub name: String,
    /// All of the template's file.
    pub span: Span,
    /// YAML, with any number of documents.
    pub parts: Vec<Part<'static>>,
}

/// What a chart prints.
#[derive(Default)]
pub struct Rendered {
    /// For each template that may print one of the wanted words, by name.
    pub outputs: Vec<Output>,
    /// For any values only: each named template that has one of the wanted words, and that nothing calls.
    pub uncalled: Vec<Output>,
    /// The templates of which nothing is known.
    pub unknowns: Vec<Unknown>,
    /// Where Helm would stop.
    pub failures: Vec<Failure>,
    /// The stretches of text between actions that were printed.
    pub printed: BTreeSet<Span>,
    /// The values and the chart's files that were printed, in whole or in part.
    pub used: BTreeSet<Span>,
}

impl<'s> Chart<'s> {
    /// What Helm prints for `release`.
    pub fn render(&self, reader: &Reader<'s>, budget: &Budget, release: &Release<'_>) -> Rendered {
        self.render_with(reader, budget, Some(release))
    }

    /// What Helm may print for any values at all. Every branch that depends on them is taken.
    pub fn render_for_any_values(&self, reader: &Reader<'s>, budget: &Budget) -> Rendered {
        self.render_with(reader, budget, None)
    }

    fn render_with(
        &self,
        reader: &Reader<'s>,
        budget: &Budget,
        release: Option<&Release<'_>>,
    ) -> Rendered {
        let mut rendered = Rendered::default();
        rendered
            .unknowns
            .extend(self.family.members.iter().flat_map(|member| &member.folder.unread));
        if let Err(GivenUp(unknown)) =
            self.run_templates(reader, &Work::new(budget), release, &mut rendered)
        {
            rendered.unknowns.push(unknown.or_at(self.span()));
        }
        rendered.outputs.sort_by(|left, right| left.name.cmp(&right.name));
        rendered
    }

    fn run_templates(
        &self,
        reader: &Reader<'s>,
        work: &Work<'_>,
        release: Option<&Release<'_>>,
        rendered: &mut Rendered,
    ) -> Result<(), GivenUp> {
        let decoder = Decoder { sources: reader.sources(), work, shared: &self.catalog.shared };
        let given = |input: Option<&Input<'_>>, otherwise| match input.and_then(Input::as_text) {
            Some(text) => decoder.decode(&text.into(), false),
            None => Ok(context::string(otherwise)),
        };
        let name = given(release.and_then(|release| release.name.as_ref()), "release-name")?;
        let namespace = given(release.and_then(|release| release.namespace.as_ref()), "default")?;
        let layers = Layers { decoder, at: self.span() };
        let any = Unknown::new(Span::NONE, "this depends on the chart's values")
            .computed_from(Fingerprint::of("Values"));
        let merged = match release {
            Some(release) => values::merge(&layers, &self.family, &release.values)?,
            None => values::unknown_values(&layers, &self.family, any),
        };
        let contexts = context::contexts(
            &work.heap,
            &self.family,
            &merged,
            [name, namespace],
            release.and_then(|release| release.version),
        );
        let mut evaluator = Evaluator::new(self, reader, work, &merged);
        for (listed, is_printed) in self.to_run(release) {
            let condition = match merged[listed.member].1 {
                Enabled::No => continue,
                Enabled::Yes => None,
                Enabled::Unknown(unknown) => Some(unknown),
            };
            let (context, span) = (&contexts[listed.member], listed.span(&self.family));
            context::enter_template(
                &work.heap,
                context,
                &self.family.members[listed.member],
                &listed.name,
            );
            evaluator.start_template(condition.or(release.is_none().then_some(any)));
            match evaluator.run(
                listed.body(&self.family),
                &Value::Map(context.clone()),
                span.with_range(0..0),
            ) {
                Ok(_) if !is_printed => {}
                Ok(text) => {
                    let mut text =
                        manifest::tidy(&text, span.with_range(span.range().end..span.range().end));
                    if let Some(subject) = condition {
                        text = Text::choice(Choice {
                            test: Test::is_true(subject),
                            then: text,
                            otherwise: Text::default(),
                        });
                    }
                    evaluator.parts.unseen = work.unseen_changes.get();
                    rendered.outputs.push(Output {
                        name: listed.name.clone(),
                        span,
                        parts: evaluator.parts.parts(&text),
                    });
                }
                Err(GivenUp(unknown)) => {
                    rendered.unknowns.push(unknown.or_at(span.with_range(0..0)))
                }
            }
        }
        for listed in self
            .catalog
            .templates
            .iter()
            .filter(|listed| release.is_none() && listed.interest == Interest::Uncalled)
        {
            let span = listed.span(&self.family);
            evaluator.start_template(Some(any));
            if let Ok(text) = evaluator.run(listed.body(&self.family), &any.into(), span) {
                rendered.uncalled.push(Output {
                    name: listed.name.clone(),
                    span,
                    parts: evaluator.parts.parts(&text),
                });
            }
        }
        let notes = evaluator.notes;
        rendered.failures =
            notes.failures.into_iter().map(|(span, reason)| Failure { span, reason }).collect();
        (rendered.printed, rendered.used) = (notes.printed, evaluator.parts.printed);
        Ok(())
    }

    /// The templates that matter, in Helm's order, and whether what each prints does.
    fn to_run(&self, release: Option<&Release<'_>>) -> Vec<(&Listed, bool)> {
        let by_values = release.is_some_and(|release| self.values_mention_a_word(&release.values));
        let mut chosen = Vec::new();
        for listed in &self.catalog.templates {
            match listed.interest {
                Interest::Prints => chosen.push((listed, true)),
                Interest::ByValues { .. } if by_values => chosen.push((listed, true)),
                Interest::Changes | Interest::ByValues { changes: true } => {
                    chosen.push((listed, false))
                }
                _ => {}
            }
        }
        chosen.truncate(
            chosen.iter().rposition(|(_, is_printed)| *is_printed).map_or(0, |last| last + 1),
        );
        chosen
    }
}

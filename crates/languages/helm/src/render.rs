//! Runs the templates of a chart in Helm's order.

use std::rc::Rc;

use touchpaper_core::{Budget, Fingerprint, Span, Unknown, Value as Input};
use touchpaper_files::Reader;

use crate::{
    chart::{Chart, Interest, Listed},
    context,
    evaluate::{EmptyDefaults, Evaluator},
    failure::Failure,
    manifest,
    release::{Output, Release, Rendered},
    text::{Choice, Test, Text},
    value::{Map, Value},
    values::{self, Decoder, Enabled, Layers, Merged},
    work::{GivenUp, STEPS_IN_DOUBT, Work},
};

/// Each release takes some input of its own, so this much for each keeps the work linear.
const STEPS_FOR_A_RELEASE: usize = 20_000;

impl<'s> Chart<'s> {
    /// What Helm prints for `release`.
    pub fn render(&self, reader: &Reader<'s>, budget: &Budget, release: &Release<'_>) -> Rendered {
        budget.allow(STEPS_FOR_A_RELEASE);
        let work = Work::new(budget);
        let layers = self.layers(reader, &work);
        let prepared = values::merge(&layers, &self.family, release)
            .and_then(|merged| Ok((self.contexts(&layers, &merged, release)?, merged)));
        let (contexts, merged) = match prepared {
            Ok(prepared) => prepared,
            Err(GivenUp(unknown)) => {
                return Rendered {
                    unknowns: vec![unknown.or_at(self.span())],
                    ..Rendered::default()
                };
            }
        };
        let mut evaluator = Evaluator::new(self, reader, &work, &merged);
        evaluator.empty_defaults =
            release.needs_value.map(|needs_value| EmptyDefaults::new(self, needs_value));
        let mut run =
            Run { chart: self, work: &work, evaluator, doubt: None, rendered: Rendered::default() };
        for (listed, is_printed) in self.to_run(self.values_mention_a_word(&release.values)) {
            match merged[listed.member].1 {
                Enabled::No => {}
                Enabled::Yes => run.template(listed, &contexts, is_printed, None),
                Enabled::Unknown(condition) => {
                    run.template(listed, &contexts, is_printed, Some(condition))
                }
            }
        }
        run.finish()
    }

    /// What Helm may print for any values at all. Every branch that depends on them is taken.
    pub fn render_for_any_values(&self, reader: &Reader<'s>, budget: &Budget) -> Rendered {
        let work = Work::new(budget);
        let layers = self.layers(reader, &work);
        let any = Unknown::new(Span::NONE, "this depends on the chart's values");
        let any = any.computed_from(Fingerprint::of("Values"));
        let merged = values::unknown_values(&layers, &self.family, any);
        let Ok(contexts) = self.contexts(&layers, &merged, &Release::default()) else {
            return Rendered::default();
        };
        let evaluator = Evaluator::new(self, reader, &work, &merged);
        let mut run = Run {
            chart: self,
            work: &work,
            evaluator,
            doubt: Some(any),
            rendered: Rendered::default(),
        };
        // Helm never does this work, so it must not use up what the releases need.
        for (listed, is_printed) in self.to_run(false) {
            budget.allow(STEPS_IN_DOUBT);
            run.template(listed, &contexts, is_printed, None);
        }
        for listed in
            self.catalog.templates.iter().filter(|listed| listed.interest == Interest::Uncalled)
        {
            budget.allow(STEPS_IN_DOUBT);
            run.uncalled(listed, any);
        }
        run.finish()
    }

    fn layers<'w>(&'w self, reader: &Reader<'s>, work: &'w Work<'w>) -> Layers<'w> {
        let decoder = Decoder { sources: reader.sources(), work, shared: &self.catalog.shared };
        Layers { decoder, at: self.span() }
    }

    fn contexts(
        &self,
        layers: &Layers<'_>,
        merged: &Merged,
        release: &Release<'_>,
    ) -> Result<Vec<Rc<Map>>, GivenUp> {
        let given =
            |input: &Option<Input<'_>>, otherwise| match input.as_ref().and_then(Input::as_text) {
                Some(text) => layers.decoder.decode(&text.into(), false),
                None => Ok(context::string(otherwise)),
            };
        let names = [given(&release.name, "release-name")?, given(&release.namespace, "default")?];
        Ok(context::contexts(
            &layers.decoder.work.heap,
            &self.family,
            merged,
            names,
            release.version,
        ))
    }

    /// The templates that matter, in Helm's order, and whether what each prints does.
    fn to_run(&self, values_mention_a_word: bool) -> Vec<(&Listed, bool)> {
        let mut chosen = Vec::new();
        for listed in &self.catalog.templates {
            match listed.interest {
                Interest::Prints => chosen.push((listed, true)),
                Interest::ByValues { .. } if values_mention_a_word => chosen.push((listed, true)),
                Interest::Changes | Interest::ByValues { changes: true } => {
                    chosen.push((listed, false))
                }
                _ => {}
            }
        }
        let last = chosen.iter().rposition(|(_, is_printed)| *is_printed);
        chosen.truncate(last.map_or(0, |last| last + 1));
        chosen
    }
}

struct Run<'r, 's> {
    chart: &'r Chart<'s>,
    work: &'r Work<'r>,
    evaluator: Evaluator<'r, 's>,
    /// What puts all of it in doubt, if it is no real release.
    doubt: Option<Unknown>,
    rendered: Rendered,
}

impl Run<'_, '_> {
    /// Runs a template file. With a `condition`, it is only there if that holds.
    fn template(
        &mut self,
        listed: &Listed,
        contexts: &[Rc<Map>],
        is_printed: bool,
        condition: Option<Unknown>,
    ) {
        let family = &self.chart.family;
        let (context, span) = (&contexts[listed.member], listed.span(family));
        let (start, end) =
            (span.with_range(0..0), span.with_range(span.range().end..span.range().end));
        context::enter_template(
            &self.work.heap,
            context,
            &family.members[listed.member],
            &listed.name,
        );
        self.evaluator.start_template(condition.or(self.doubt));
        let mut text =
            match self.evaluator.run(listed.body(family), &Value::Map(context.clone()), start) {
                Ok(_) if !is_printed => return,
                Ok(text) => manifest::tidy(&text, end),
                Err(GivenUp(unknown)) => return self.rendered.unknowns.push(unknown.or_at(start)),
            };
        if let Some(subject) = condition {
            text = Text::choice(Choice {
                test: Test::is_true(subject),
                then: text,
                otherwise: Text::default(),
            });
        }
        let output = self.output(listed, &text);
        self.rendered.outputs.push(output);
    }

    fn uncalled(&mut self, listed: &Listed, any: Unknown) {
        let family = &self.chart.family;
        self.evaluator.start_template(Some(any));
        if let Ok(text) = self.evaluator.run(listed.body(family), &any.into(), listed.span(family))
        {
            let output = self.output(listed, &text);
            self.rendered.uncalled.push(output);
        }
    }

    fn output(&mut self, listed: &Listed, text: &Text) -> Output {
        self.evaluator.parts.unseen = self.work.unseen_changes.get();
        let (name, span) = (listed.name.clone(), listed.span(&self.chart.family));
        Output { name, span, parts: self.evaluator.parts.parts(text) }
    }

    fn finish(self) -> Rendered {
        let Self { chart, evaluator, mut rendered, .. } = self;
        rendered.outputs.sort_by(|left, right| left.name.cmp(&right.name));
        rendered
            .unknowns
            .extend(chart.family.members.iter().flat_map(|member| &member.folder.unread));
        let failures =
            evaluator.notes.failures.into_iter().map(|(span, reason)| Failure { span, reason });
        Rendered {
            failures: failures.collect(),
            printed: evaluator.notes.printed,
            used: evaluator.parts.printed,
            ..rendered
        }
    }
}

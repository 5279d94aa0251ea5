//! Judges user data that reaches a node as it is written: decodes it, and takes each branch.

use touchpaper_core::{Fault, Gzip, Node, Overlap, Severity, Source, Span, Stage, Unknown, limits};
use touchpaper_syntax::{
    template::{self, Part, edit},
    toml::Version,
    too_large,
};

use super::{
    Engine, Judgement, each_rendering, judged::Described, passed::has_passed_values,
    trace_passed_values,
};
use crate::{
    Digest, System, Undecodable, decode,
    launch::settings_for_another_system,
    rules::{NOT_TEXT, NOT_TOML},
    signs,
    user_data::{Base64Field, Generated, Written},
};

impl<'s> Engine<'s> {
    pub(super) fn judge_written<'a>(
        self,
        mut described: Described<'a>,
        mut written: Written<'a>,
    ) -> Judgement
    where
        's: 'a,
    {
        let mut system = described.group.image.system;
        if let Err(fault) = self.decode_literal(&mut written) {
            described
                .group
                .diagnostics
                .faults
                .extend(fault.filter(|_| system == System::Bottlerocket));
            return self.pass_over(described).into();
        }
        if !self.budget.spend_on_text(edit::size(&written.parts), described.group.span) {
            return self.pass_over(described).into();
        }
        if system == System::Unknown
            && written.base64_field.is_some()
            && signs::wraps_settings(self.registry, &template::outline(&written.parts))
        {
            system = System::Bottlerocket;
            described.group.image.system = system;
        }
        let may_lead = written.carrier.header.is_some() || written.carrier.may_follow_header;
        let looks_like_settings = || {
            signs::looks_like_settings(self.registry, &template::outline(&written.parts), may_lead)
        };
        let branches = Digest::of_branches(self.sources, &written.parts);

        if system == System::Other || system == System::Unknown && !looks_like_settings() {
            // A condition that is not followed may keep the settings from that image.
            if described.group.branches.is_none() && branches.is_none() && looks_like_settings() {
                let (field, span) = written.place(described.group.span);
                let fault = settings_for_another_system(&described.group.image, field, span);
                described.group.diagnostics.faults.extend(fault);
            }
            return self.pass_over(described).into();
        }
        if let Some(field) = written.base64_field.filter(|_| looks_like_settings()) {
            described.group.diagnostics.faults.extend(field.check(written.base64_layers));
        }

        let mut judgement = self.judge_and_trace(&described, &written, &written.parts);
        // An error of the text's own would only be found again.
        if let Some(parts) = &written.with_defaults
            && written.parts.iter().any(|part| !matches!(part, Part::Text(..)))
            && !judgement.faults().any(Fault::is_error)
            && self.budget.spend_on_text(edit::size(parts), described.group.span)
        {
            let by_default = self.judge_and_trace(&described, &written, parts);
            let breaks_it = |fault: &&Fault| {
                fault.is_error() && matches!(fault.rule_stage(), Stage::Input | Stage::Model)
            };
            let faults = by_default.faults().filter(breaks_it).cloned();
            let warnings = faults.map(|fault| fault.severity(Severity::Warning));
            judgement.diagnostics.faults.extend(warnings);
        }
        judgement
    }

    fn judge_and_trace(
        self,
        described: &Described<'_>,
        written: &Written<'_>,
        parts: &[Part<'_>],
    ) -> Judgement {
        let mut judgement = self.judge_parts(described, written, parts);
        // Values that lie deeper were passed into a manifest, whose reader traces them.
        if has_passed_values(self.sources, parts) {
            trace_passed_values(self.sources, &mut judgement, [parts], |blanking| {
                self.judge_parts(described, written, &blanking.apply(parts))
            });
        }
        judgement
    }

    fn judge_parts(
        self,
        described: &Described<'_>,
        written: &Written<'_>,
        parts: &[Part<'_>],
    ) -> Judgement {
        if let Some(source) = self.whole_source(parts) {
            return self.judge_text(described.clone(), written, source);
        }
        let branches = Digest::of_branches(self.sources, parts).unwrap_or(Digest::of(()));
        each_rendering(
            self.sources,
            &[template::render(self.sources, parts, false)],
            branches,
            |renderings| {
                let (text, has_loops) = (renderings[0].source, renderings[0].has_loops);
                let has_gaps = described.has_gaps || has_loops;
                let mut judgement =
                    self.judge_text(Described { has_gaps, ..described.clone() }, written, text);
                for group in judgement.groups.iter_mut().filter(|_| has_loops) {
                    group.bytes = group.bytes.map(|once| once.and(branches));
                }
                judgement
            },
        )
    }

    /// The source that `parts` are all of, which then needs no copy.
    fn whole_source(self, parts: &[Part<'_>]) -> Option<Source<'s>> {
        let [Part::Text(text, span, _)] = parts else { return None };
        self.sources.of(*span).filter(|source| source.whole() == *span && source.text() == text)
    }

    fn judge_text(
        self,
        mut described: Described<'_>,
        written: &Written<'_>,
        text: Source<'_>,
    ) -> Judgement {
        let mut reading =
            self.toml_reader(described.group.target).read(text, Version::V1_0, written.carrier);
        let faults = &reading.diagnostics.faults;
        if described.group.image.system == System::Unknown
            && faults.iter().any(|fault| fault.is(&NOT_TOML))
        {
            // A branch that is not TOML at all is there for another operating system.
            return self.pass_over(described).into();
        }
        if written.is_guessed && faults.iter().any(|fault| fault.rule_stage() == Stage::Input) {
            let reason = "this is not whole TOML, and nothing says that it is user data";
            return crate::Diagnostics::from(Unknown::new(text.span(0..0), reason)).into();
        }
        described.has_gaps |= reading.has_gaps;
        described.group.diagnostics.absorb(std::mem::take(&mut reading.diagnostics));
        let mut settings = Node::new(text.span(0..0), reading.settings);
        for source in &written.later_sources {
            let later = self.toml_reader(described.group.target).read(
                *source,
                Version::V1_0,
                written.carrier,
            );
            described.has_gaps |= later.has_gaps;
            described.group.diagnostics.absorb(later.diagnostics);
            settings.layer(later.settings, Overlap::Override);
        }
        settings.layer(written.added.borrowed(), Overlap::Override);
        self.compile(
            described,
            Generated { settings, text: Some(text), is_verbatim: true, gzip: written.gzip },
        )
        .into()
    }

    /// Takes the base64 and gzip off text that is written out encoded. An `Err` without a fault has
    /// been reported by the budget.
    fn decode_literal<'a>(self, written: &mut Written<'a>) -> Result<(), Option<Fault>>
    where
        's: 'a,
    {
        let (Some(_), 0) = (written.base64_field, written.base64_layers) else { return Ok(()) };
        let (Some(literal), Some(Part::Text(_, span, _))) =
            (edit::constant(&written.parts), written.parts.first())
        else {
            return Ok(());
        };
        let span = *span;
        let not_text = |why: String| {
            Some(Fault::new(&NOT_TEXT, span, why).help("encode the TOML again, as UTF-8"))
        };
        let decoded = decode(literal.into_bytes(), true, self.budget, span);
        if decoded.as_ref().is_ok_and(|decoded| !decoded.was_base64) {
            return Ok(());
        }
        self.sources.conceal(span);
        let decoded = decoded.map_err(|why| match why {
            Undecodable::TooLarge => Some(too_large(span, "TOML after gzip", limits::TOML_BYTES)),
            Undecodable::OverBudget => None,
            Undecodable::Broken(error) => {
                not_text(format!("this holds gzip that cannot be unpacked: {error}"))
            }
        })?;
        let text = String::from_utf8(decoded.bytes)
            .map_err(|_| not_text("this does not hold UTF-8 text".into()))?;
        // A finding stands at the literal and quotes the decoded line, which no edit can reach.
        let source = self.sources.add("", text);
        self.sources.attribute(source.whole(), span);
        self.sources.pin(source.whole());
        written.parts = vec![Part::verbatim(source, 0..source.text().len())];
        written.base64_layers = 1;
        if decoded.was_gzipped {
            written.gzip = Gzip::Applied;
        }
        Ok(())
    }
}

impl Written<'_> {
    /// The field that holds it, and where that is.
    fn place(&self, group: Span) -> (&'static str, Span) {
        match (self.base64_field, self.parts.first()) {
            (Some(field), _) => (field.name, field.span),
            (None, Some(Part::Text(_, span, _))) => {
                (self.carrier.field.unwrap_or("settings"), *span)
            }
            (None, _) => (self.carrier.field.unwrap_or("settings"), group),
        }
    }
}

impl Base64Field {
    fn check(self, layers: usize) -> Option<Fault> {
        let (what, help) = match layers {
            0 => ("is not base64, so the instance is never launched", self.help_to_encode?),
            1 => return None,
            _ => (
                "is base64 twice over, and a node cannot read the layer that is left",
                self.help_to_encode_once,
            ),
        };
        Some(
            Fault::new(self.rule, self.span, format!("`{}` {what}", self.name))
                .key(self.name)
                .help(help),
        )
    }
}

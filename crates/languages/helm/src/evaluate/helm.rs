//! The functions that run templates or read text.

use std::rc::Rc;

use touchpaper_core::{Data, Fingerprint, HOLE, Source, Span, Unknown, Value as Input};
use touchpaper_syntax::yaml;

use super::evaluator::Evaluator;
use crate::{
    failure::UNDEFINED,
    functions::{Call, NoValue, Outcome},
    syntax::{self, Node},
    text::Text,
    value::{ANY_LIST, ANY_MAP, Value, derived},
    values::{Decoder, Enabled},
    work::GivenUp,
};

/// What Go prints for a value that is not set. Helm takes it out again, but only at the very end.
pub(crate) const NO_VALUE: &str = "<no value>";

impl Evaluator<'_, '_> {
    /// `None` if `name` is another kind of function.
    pub(super) fn call_helm(&mut self, name: &str, call: &Call<'_>) -> Option<Outcome> {
        Some(match name {
            "include" => self.include_by_name(call),
            "tpl" => self.run_text(call),
            "fromYaml" | "fromYamlArray" | "fromJson" | "fromJsonArray" => {
                self.read_text(name, call)
            }
            _ => return None,
        })
    }

    fn include_by_name(&mut self, call: &Call<'_>) -> Outcome {
        let dot = call.any(1)?;
        match call.text(0)?.doubt() {
            // It may be any template, whose text is no part of a fingerprint.
            Some(unknown) => Ok(unknown.computed_from(Fingerprint::UNTRACKED).into()),
            None => Ok(self.include(call.string(0)?, dot, call.at)?),
        }
    }

    pub(super) fn include(&mut self, name: &str, dot: &Value, at: Span) -> Result<Value, GivenUp> {
        for text in self.texts.clone().iter().rev() {
            self.work.spend(text.definitions.len() / 16, at)?;
            if let Some(found) = text.definitions.iter().rfind(|definition| definition.name == name)
            {
                return self.run_to_string(&found.body, dot, at);
            }
        }
        let (chart, merged) = (self.chart, self.merged);
        if let Some(found) =
            chart.catalog.named(name).find(|listed| merged[listed.member].1 != Enabled::No)
        {
            return self.run_to_string(found.body(&chart.family), dot, at);
        }
        let folders = || chart.family.members.iter().map(|member| &member.folder);
        self.work.spend(chart.family.members.len(), at)?;
        if folders().any(|folder| !folder.unread.is_empty() || !folder.broken.is_empty()) {
            return Ok(Unknown::new(
                at,
                "this named template may be in a file that could not be read",
            )
            .into());
        }
        match chart.family.absent {
            Some(absent) => {
                let call = self.reach_of(dot, at)?.and(Fingerprint::of(name));
                Ok(Unknown::new(at, absent.reason())
                    .computed_from(absent.fingerprint().and(call))
                    .into())
            }
            None => self.fail(at, UNDEFINED, name, &[]),
        }
    }

    /// All that a template of which nothing is known could use, if it is given `dot`.
    fn reach_of(&self, dot: &Value, at: Span) -> Result<Fingerprint, GivenUp> {
        let content = self.chart.fingerprint(self.reader);
        Ok(self
            .work
            .trace_with_files(std::slice::from_ref(dot), content, at)?
            .fingerprint
            .and(content))
    }

    fn run_to_string(&mut self, body: &[Node], dot: &Value, at: Span) -> Result<Value, GivenUp> {
        self.run(body, dot, at).map(Value::from)
    }

    /// `tpl`. An unknown within a line is taken to hold no action.
    fn run_text(&mut self, call: &Call<'_>) -> Outcome {
        let (text, dot) = (call.text(0)?, call.any(1)?);
        if let Some(unknown) = text.doubt().filter(|_| text.truth().is_none() || text.has_choices())
        {
            let context = self.reach_of(dot, call.at)?;
            return Ok(derived(unknown, context).into());
        }
        if !text.as_str().contains("{{") {
            return Ok(text.without(NO_VALUE).into());
        }
        let mut used = Text::default();
        used.append_printed(&text, call.at);
        self.work.spend(text.as_str().len() / 8, call.at)?;
        let template = match syntax::parse(self.reader.sources(), self.parts.embed(&used)) {
            Ok(template) => Rc::new(template),
            Err(_) if text.known().is_none() => {
                return Ok(
                    Unknown::new(call.at, "this text has an unknown within an action").into()
                );
            }
            Err(error) => {
                return Ok(self.fail(
                    error.span,
                    "`tpl` is given this text, which is no valid template",
                    "tpl",
                    &call.arguments[..1],
                )?);
            }
        };
        self.texts.push(template.clone());
        let output = self.run(&template.body, dot, call.at)?;
        self.texts.pop();
        Ok(output.without(NO_VALUE).into())
    }

    /// `fromYaml` and its like. For text that they cannot read they give Go's own error, which is not known.
    fn read_text(&mut self, name: &str, call: &Call<'_>) -> Outcome {
        let (text, sources) = (call.text(0)?, self.reader.sources());
        let stands_alone = |line: &str| line.trim_start().starts_with(HOLE) && !line.contains(':');
        let is_json = || text.known().is_some_and(yaml::is_json);
        if text.has_choices()
            || text.as_str().lines().any(stands_alone)
            || name.contains("Json") && !is_json()
        {
            return Err(NoValue::NotKnown);
        }
        self.work.spend(text.as_str().len() / 8, call.at)?;
        let mut used = Text::default();
        used.append_printed(&text, call.at);
        let source = self.parts.embed(&used.locked());
        let mut stream = yaml::parse_keeping_last(sources, source);
        if !source.text().ends_with('\n') {
            stream.documents.iter_mut().for_each(|document| drop_final_break(document, source));
        }
        self.work.spend(stream.values, call.at)?;
        let is_list = name.ends_with("Array");
        let heap = &self.work.heap;
        match (&stream.documents[..], stream.faults.is_empty()) {
            ([], true) if text.as_str().trim().is_empty() && is_list => {
                Ok(Value::List(heap.list(Vec::new(), ANY_LIST)))
            }
            ([], true) if text.as_str().trim().is_empty() => {
                Ok(Value::Map(heap.map([].into(), ANY_MAP)))
            }
            ([only], true)
                if matches!(
                    (only.data(), is_list),
                    (Data::List(_), true) | (Data::Table(_), false)
                ) =>
            {
                Ok(Decoder { sources, work: self.work, shared: &self.chart.catalog.shared }
                    .decode(only, false)?)
            }
            _ => Err(NoValue::NotKnown),
        }
    }
}

/// Go gives no final line break to a block scalar that ends the text without one, and our parser does.
fn drop_final_break(value: &mut Input<'_>, source: Source<'_>) {
    let written = value.span().range();
    let ends_text = written.end == source.text().len();
    let is_quoted = source.text()[written].starts_with('"') && source.text().ends_with('"');
    match value.data_mut() {
        Data::String(text) | Data::Partial(text)
            if ends_text && !is_quoted && text.ends_with('\n') =>
        {
            text.to_mut().pop();
        }
        Data::List(items) => items.iter_mut().for_each(|item| drop_final_break(item, source)),
        Data::Table(table) => {
            table.iter_mut().for_each(|entry| drop_final_break(entry.value_mut(), source))
        }
        _ => {}
    }
}

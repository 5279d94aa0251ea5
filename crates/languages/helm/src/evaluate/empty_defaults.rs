//! Default values that are left empty for whoever installs the chart to fill in.

use std::collections::HashSet;

use touchpaper_core::{Data, Fingerprint, Unknown, Value as Input};

use crate::{
    chart::Chart,
    syntax::{Command, Pipeline, Term},
    text::Text,
};

/// How much of a line is looked at.
const LONGEST_LINE: usize = 256;

pub(crate) struct EmptyDefaults<'c> {
    /// The keys that are set to null, or `None` if the chart has no defaults at all.
    nulls: Option<HashSet<&'c str>>,
    needs_value: fn(&str) -> bool,
}

impl<'c> EmptyDefaults<'c> {
    pub(crate) fn new(chart: &'c Chart<'_>, needs_value: fn(&str) -> bool) -> Self {
        let mut nulls = HashSet::new();
        chart.defaults().for_each(|layer| add_nulls(layer, &mut nulls));
        let has_defaults = chart.defaults().any(|layer| layer.entries().next().is_some());
        Self { nulls: has_defaults.then_some(nulls), needs_value }
    }

    /// The unknown to print after `output`, if `pipeline` does no more than print such a value.
    pub(super) fn unknown(
        &self,
        pipeline: &Pipeline,
        is_nil: bool,
        printed: &Text,
        output: &Text,
    ) -> Option<Text> {
        let is_quote = |command: &Command| matches!(&command.head.term, Term::Function(name) if name == "quote");
        let operand = match &pipeline.commands[..] {
            [only] if is_quote(only) => only.arguments.first()?,
            [only] => &only.head,
            [first, second] if is_quote(second) => &first.head,
            _ => return None,
        };
        let (key, is_quoted) = (operand.fields.last()?, pipeline.commands.iter().any(is_quote));
        let is_empty = match printed.as_str() {
            "\"\"" => is_quoted,
            "" if !is_quoted => true,
            // A key that the defaults do not have at all is likelier to be misspelt.
            text => {
                (is_nil || text.is_empty())
                    && self.nulls.as_ref().is_none_or(|nulls| nulls.contains(key.as_str()))
            }
        };
        let before = output.as_str();
        let line = before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LINE))..]
            .rsplit('\n')
            .next()?;
        let mark = if is_quoted { "\"" } else { "" };
        if !is_empty || !(self.needs_value)(&format!("{line}{mark}")) {
            return None;
        }
        let reason = "the chart's default for this is empty, and no values are known that set it";
        let unknown =
            Unknown::new(pipeline.span, reason).computed_from(Fingerprint::of(&operand.fields));
        Some(Text::unknown(unknown).between(mark, pipeline.span))
    }
}

fn add_nulls<'c>(value: &'c Input<'_>, nulls: &mut HashSet<&'c str>) {
    value.as_list().unwrap_or_default().iter().for_each(|item| add_nulls(item, nulls));
    for entry in value.entries() {
        if matches!(entry.value().data(), Data::Null) {
            nulls.insert(entry.key().as_str());
        }
        add_nulls(entry.value(), nulls);
    }
}

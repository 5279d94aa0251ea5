//! A broken rule, before its place has been turned into a line and column.

use std::{borrow::Cow, sync::Arc};

use super::concealed::bounded;
use crate::{Advice, Entry, Rule, Severity, Span, Value, value::ValueId};

/// A broken rule. It becomes a [`Finding`](crate::Finding) once it is located.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) span: Span,
    pub(super) key: Option<String>,
    /// The value at fault. Paths are spelled out only for values that have a fault.
    pub(super) subject: Option<ValueId>,
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) related: Option<(Span, Cow<'static, str>)>,
    /// Whether the second place is only one of the uses that its text may have.
    pub(super) is_passed_on: bool,
    pub(super) fix: Option<Box<Fix>>,
    /// A correction that is only likely. Both are boxed, since most faults have neither.
    pub(super) suggestion: Option<Box<Fix>>,
    /// Text to conceal, for a reader that has no [`Sources`](crate::Sources) to mark it in.
    pub(super) secret: Option<Span>,
    pub(super) size: Option<usize>,
    pub(super) environment: Option<Arc<str>>,
    is_traced: bool,
    needs_complete: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Fix {
    /// Replaces the whole span.
    Replace(String),
    /// Replaces the last occurrence of the first, within the span, by the second.
    Respell(String, String),
    /// Replaces the first occurrence of the first, within the span, by the second.
    Substitute(String, String),
}

impl Fault {
    /// A fault at `span`. The message says what happens on the node.
    pub fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            span,
            key: None,
            subject: None,
            message: bounded(message.into()),
            help: None,
            related: None,
            is_passed_on: false,
            fix: None,
            suggestion: None,
            secret: None,
            size: None,
            environment: None,
            is_traced: false,
            needs_complete: false,
        }
    }

    /// A fault in `value`. Its key is filled in from the tree that the value lies in.
    pub fn at(rule: &'static Rule, value: &Value<'_>, message: impl Into<String>) -> Self {
        Self { subject: value.id, ..Self::new(rule, value.span, message) }
    }

    /// A fault in `entry`, reported at its key.
    pub fn at_key(rule: &'static Rule, entry: &Entry<'_>, message: impl Into<String>) -> Self {
        Self { span: entry.key.span, ..Self::at(rule, &entry.value, message) }
    }

    /// Names the setting or field.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(bounded(key.into())), ..self }
    }

    /// Says how to correct it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(bounded(help.into())), ..self }
    }

    /// Says how to correct it, perhaps with a fix.
    pub fn advice(self, advice: Advice) -> Self {
        let fix = advice.respelling.map(|(wrong, right)| Box::new(Fix::Respell(wrong, right)));
        let fault = Self { fix, ..self.help(advice.help) };
        match advice.suggestion {
            Some((written, meant)) => fault.suggest(&written, &meant),
            None => fault,
        }
    }

    /// Lets `--fix` replace the text at the fault. Only for a meaning that is certain.
    pub fn replace_with(self, text: impl Into<String>) -> Self {
        Self { fix: Some(Box::new(Fix::Replace(text.into()))), ..self }
    }

    /// Offers an editor to put `meant` in the place of `written`. That is never done unasked.
    pub fn suggest(self, written: &str, meant: &str) -> Self {
        let fix = Fix::Substitute(bounded(written.to_owned()), meant.to_owned());
        Self { suggestion: Some(Box::new(fix)), ..self }
    }

    /// Asks whether `written` is a slip for `meant`, and [suggests](Self::suggest) that.
    pub fn did_you_mean(self, written: &str, meant: &str) -> Self {
        self.help(format!("did you mean `{meant}`?")).suggest(written, meant)
    }

    /// [Suggests](Self::suggest) what `key` is a misspelling of, if that is the `guess`.
    #[doc(hidden)]
    pub fn suggest_guess(self, key: &str, guess: Option<&crate::Guess>) -> Self {
        match guess {
            Some(crate::Guess::Misspelt(meant)) => self.suggest(key, meant),
            _ => self,
        }
    }

    /// What is written and what is [suggested](Self::suggest) for it.
    pub(crate) fn suggested(&self) -> Option<(&str, &str)> {
        match self.suggestion.as_deref()? {
            Fix::Substitute(written, meant) => Some((written, meant)),
            _ => None,
        }
    }

    pub(crate) fn without_suggestion(self) -> Self {
        Self { suggestion: None, ..self }
    }

    /// Names a second place. The message gains "; `words` at line N".
    pub fn related(self, span: Span, words: &'static str) -> Self {
        Self { related: Some((span, words.into())), ..self }
    }

    /// Like [`related`](Self::related), for the other end of the way that a value was passed along.
    /// Faults that differ only in that way are one finding.
    pub fn passed(self, other_end: Span, words: String) -> Self {
        Self { related: Some((other_end, bounded(words).into())), is_passed_on: true, ..self }
    }

    /// Says only what the rule says of every such fault, so that no value is repeated.
    #[doc(hidden)]
    pub fn in_general_words(self) -> Self {
        let message = self.rule.summary().to_owned();
        Self { message, help: None, fix: None, suggestion: None, ..self }
    }

    /// Reports it at another place, where its fix would not fit.
    pub fn moved_to(self, span: Span) -> Self {
        Self { span, fix: None, ..self }
    }

    /// The code of the rule that it breaks.
    pub fn code(&self) -> &'static str {
        self.rule.code()
    }

    /// Keeps the text at `span` out of every finding.
    pub(crate) fn concealing(self, span: Option<Span>) -> Self {
        Self { secret: span, ..self }
    }

    /// Says how many bytes the user data has, where it is at fault for that.
    pub(crate) fn size(self, bytes: usize) -> Self {
        Self { size: Some(bytes), ..self }
    }

    /// How many bytes of text it holds.
    pub(super) fn text_bytes(&self) -> usize {
        self.message.len() + self.key.iter().chain(&self.help).map(String::len).sum::<usize>()
    }

    /// Says in which environment it was found, unless that has been said.
    #[doc(hidden)]
    pub fn in_environment(self, environment: Option<&Arc<str>>) -> Self {
        Self { environment: self.environment.or_else(|| environment.cloned()), ..self }
    }

    /// The environment in which it was found.
    #[doc(hidden)]
    pub fn environment(&self) -> Option<&Arc<str>> {
        self.environment.as_ref()
    }

    /// Marks that it has been settled whether a passed value causes it.
    #[doc(hidden)]
    pub fn traced(self) -> Self {
        Self { is_traced: true, ..self }
    }

    /// Whether it is [traced](Self::traced).
    #[doc(hidden)]
    pub fn is_traced(&self) -> bool {
        self.is_traced
    }

    /// Overrides the rule's severity.
    pub fn severity(self, severity: Severity) -> Self {
        Self { severity, ..self }
    }

    /// Marks a fault that rests on something being absent. It is dropped where a template may
    /// supply lines that cannot be seen.
    pub fn if_complete(self) -> Self {
        Self { needs_complete: true, ..self }
    }

    /// Whether it rests on something being absent.
    pub fn needs_complete(&self) -> bool {
        self.needs_complete
    }

    /// Whether it is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// Whether it breaks `rule`.
    pub fn is(&self, rule: &Rule) -> bool {
        self.rule.code() == rule.code()
    }

    /// The stage of the rule that it breaks.
    #[doc(hidden)]
    pub fn rule_stage(&self) -> crate::Stage {
        self.rule.stage()
    }

    /// Where it is.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The second place that it names.
    pub fn related_span(&self) -> Option<Span> {
        self.related.as_ref().map(|(span, _)| *span)
    }
}

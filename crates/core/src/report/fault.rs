//! A broken rule, before its place has been turned into a line and column.

use std::collections::HashMap;

use crate::{Advice, Data, Entry, Rule, Severity, Span, Table, Value, dotted};

/// A broken rule. It becomes a [`Finding`](crate::Finding) once it is located.
#[derive(Clone, Debug)]
pub struct Fault {
    pub(crate) rule: &'static Rule,
    pub(crate) severity: Severity,
    pub(crate) span: Span,
    pub(super) key: Option<String>,
    /// The address of the value at fault. Paths are spelled out only for values that have a fault.
    subject: usize,
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) related: Option<(Span, &'static str)>,
    pub(super) fix: Option<Fix>,
    needs_complete: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Fix {
    /// Replaces the whole span.
    Replace(String),
    /// Replaces the last occurrence of the first, within the span, by the second.
    Respell(String, String),
}

impl Fault {
    /// A fault at `span`. The message says what happens on the node.
    pub fn new(rule: &'static Rule, span: Span, message: impl Into<String>) -> Self {
        Self {
            rule,
            severity: rule.severity(),
            span,
            key: None,
            subject: 0,
            message: message.into(),
            help: None,
            related: None,
            fix: None,
            needs_complete: false,
        }
    }

    /// A fault in `value`. Its key is filled in from the tree that the value lies in.
    pub fn at(rule: &'static Rule, value: &Value<'_>, message: impl Into<String>) -> Self {
        Self { subject: address(value), ..Self::new(rule, value.span, message) }
    }

    /// A fault in `entry`, reported at its key.
    pub fn at_key(rule: &'static Rule, entry: &Entry<'_>, message: impl Into<String>) -> Self {
        Self { span: entry.key.span, ..Self::at(rule, &entry.value, message) }
    }

    /// Names the setting or field.
    pub fn key(self, key: impl Into<String>) -> Self {
        Self { key: Some(key.into()), ..self }
    }

    /// Says how to correct it.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    /// Says how to correct it, perhaps with a fix.
    pub fn advice(self, advice: Advice) -> Self {
        let fix = advice.respelling.map(|(wrong, right)| Fix::Respell(wrong, right));
        Self { fix, ..self.help(advice.help) }
    }

    /// Lets `--fix` replace the text at the fault. Only for a meaning that is certain.
    pub fn replace_with(self, text: impl Into<String>) -> Self {
        Self { fix: Some(Fix::Replace(text.into())), ..self }
    }

    /// Names a second place. The message gains "; `words` at line N".
    pub fn related(self, span: Span, words: &'static str) -> Self {
        Self { related: Some((span, words)), ..self }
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

    /// Where it is.
    pub fn span(&self) -> Span {
        self.span
    }

    /// The second place that it names.
    pub fn related_span(&self) -> Option<Span> {
        self.related.map(|(span, _)| span)
    }
}

fn address(value: &Value<'_>) -> usize {
    std::ptr::from_ref(value).addr()
}

/// Gives each fault made with [`Fault::at`] the path of its value in `table`, after `prefix`.
///
/// Call it before the tree changes. List positions are part of the path of a manifest's field, but
/// not of a setting.
pub fn name_faults(faults: &mut [Fault], prefix: &str, table: &Table<'_>) {
    let unnamed = faults.iter().filter(|fault| fault.key.is_none() && fault.subject != 0);
    let mut names: HashMap<usize, String> =
        unnamed.map(|fault| (fault.subject, String::new())).collect();
    if names.is_empty() {
        return;
    }
    let mut namer =
        Namer { names: &mut names, path: prefix.to_owned(), indexed: prefix != "settings" };
    namer.table(table);
    for fault in faults.iter_mut().filter(|fault| fault.key.is_none()) {
        fault.key =
            names.get(&std::mem::take(&mut fault.subject)).filter(|name| !name.is_empty()).cloned();
    }
}

struct Namer<'n> {
    names: &'n mut HashMap<usize, String>,
    path: String,
    indexed: bool,
}

impl Namer<'_> {
    fn table(&mut self, table: &Table<'_>) {
        for entry in table {
            let dot = if self.path.is_empty() { "" } else { "." };
            self.value(&format!("{dot}{}", dotted([entry.key.as_str()])), &entry.value);
        }
    }

    fn value(&mut self, step: &str, value: &Value<'_>) {
        let outer = self.path.len();
        self.path.push_str(step);
        if let Some(name) = self.names.get_mut(&address(value)) {
            name.clone_from(&self.path);
        }
        match &value.data {
            Data::Table(table) => self.table(table),
            Data::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    let step = if self.indexed { format!("[{index}]") } else { String::new() };
                    self.value(&step, item);
                }
            }
            _ => {}
        }
        self.path.truncate(outer);
    }
}

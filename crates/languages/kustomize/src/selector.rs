//! The `target` of a patch, and the `select` and `reject` of a replacement.

use regex_automata::{meta::Regex, util::syntax};
use touchpaper_core::{Span, Unknown, Value};

use crate::{
    context::{Context, Outcome, Stop},
    fields::text,
    label_selector::LabelSelector,
    object::{Id, Object},
};

/// Far more than the pattern of any name needs.
const PATTERN_BYTES: usize = 32 << 10;

pub(crate) enum Pattern<'t> {
    Any,
    Literal(&'t str),
    Regex(Regex),
}

impl<'t> Pattern<'t> {
    /// A regular expression that must match all of a text.
    fn whole(cx: &Context<'_>, pattern: &'t str, span: Span) -> Outcome<Self> {
        match pattern {
            "" => Ok(Self::Any),
            _ if pattern.chars().all(|letter| letter.is_alphanumeric() || letter == '-') => {
                Ok(Self::Literal(pattern))
            }
            _ => Self::anywhere(cx, &format!("^(?:{pattern})$"), span),
        }
    }

    /// A regular expression that may match any part of a text.
    pub(crate) fn anywhere(cx: &Context<'_>, pattern: &str, span: Span) -> Outcome<Self> {
        let mut patterns = cx.patterns.borrow_mut();
        if !patterns.contains_key(pattern) {
            let regex = Regex::builder()
                .syntax(syntax::Config::new().unicode(false).utf8(false))
                .configure(Regex::config().utf8_empty(false).nfa_size_limit(Some(PATTERN_BYTES)))
                .build(pattern);
            let bytes = regex.as_ref().map_or(PATTERN_BYTES, Regex::memory_usage);
            cx.spend(bytes / 128, span)?;
            patterns.insert(pattern.to_owned(), regex.ok());
        }
        patterns[pattern].clone().map(Self::Regex).ok_or_else(|| unreadable(span))
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        match self {
            Self::Any => true,
            Self::Literal(literal) => *literal == text,
            Self::Regex(regex) => regex.is_match(text),
        }
    }
}

fn unreadable(span: Span) -> Stop {
    Stop::Unknown(Unknown::new(
        span,
        "this selector cannot be read, so what it selects is not known",
    ))
}

pub(crate) struct Selector<'t> {
    group: Pattern<'t>,
    version: Pattern<'t>,
    pub(crate) kind: Pattern<'t>,
    name: Pattern<'t>,
    namespace: Pattern<'t>,
    labels: LabelSelector<'t>,
    annotations: LabelSelector<'t>,
}

impl<'t> Selector<'t> {
    pub(crate) fn parse(cx: &Context<'_>, config: &'t Value<'_>) -> Outcome<Self> {
        let span = config.span();
        let pattern = |name| Pattern::whole(cx, text(config, name), span);
        let set = |name| LabelSelector::parse(text(config, name)).ok_or_else(|| unreadable(span));
        Ok(Self {
            group: pattern("group")?,
            version: pattern("version")?,
            kind: pattern("kind")?,
            name: pattern("name")?,
            namespace: pattern("namespace")?,
            labels: set("labelSelector")?,
            annotations: set("annotationSelector")?,
        })
    }

    /// How many comparisons it takes to hold one object against it.
    pub(crate) fn weight(&self) -> usize {
        1 + self.labels.len() + self.annotations.len()
    }

    /// As a patch's target: the name may be the object's first or its present one.
    pub(crate) fn targets(&self, object: &Object<'_>) -> bool {
        if !object.has_had_name(|name| self.name.matches(name)) || !self.kind.matches(object.kind())
        {
            return false;
        }
        let ids = [object.original_id(), object.id()];
        self.matches_api(ids[1])
            && ids.iter().any(|id| self.name.matches(id.name))
            && ids.iter().any(|id| self.namespace.matches(id.namespace))
            && self.matches_metadata(object)
    }

    /// As a replacement's `select`: any name that the object has had will do.
    pub(crate) fn selects(&self, object: &Object<'_>) -> bool {
        self.matches_an_id(object) && self.matches_metadata(object)
    }

    /// As a replacement's `reject`: its names and its selectors each reject on their own.
    pub(crate) fn rejects(&self, object: &Object<'_>) -> bool {
        let patterns = [&self.group, &self.version, &self.kind, &self.name, &self.namespace];
        let names_any = patterns.iter().any(|pattern| !matches!(pattern, Pattern::Any));
        names_any && self.matches_an_id(object)
            || self.weight() > 1 && self.matches_metadata(object)
    }

    fn matches_api(&self, id: Id<'_>) -> bool {
        self.group.matches(id.group) && self.version.matches(id.version)
    }

    fn matches_an_id(&self, object: &Object<'_>) -> bool {
        object.ids().any(|id| {
            self.kind.matches(id.kind)
                && self.matches_api(id)
                && self.name.matches(id.name)
                && self.namespace.matches(id.namespace)
        })
    }

    fn matches_metadata(&self, object: &Object<'_>) -> bool {
        self.labels.matches(|key| object.metadata("labels", key))
            && self.annotations.matches(|key| object.metadata("annotations", key))
    }
}

/// Whether `id` has each part that `config` gives, letter for letter.
pub(crate) fn is_named_by(id: Id<'_>, config: &Value<'_>) -> bool {
    let Id { group, version, kind, name, namespace } = id;
    let parts = [
        ("kind", kind),
        ("name", name),
        ("group", group),
        ("version", version),
        ("namespace", namespace),
    ];
    parts.iter().all(|(key, own)| ["", own].contains(&text(config, key)))
}

//! Files of parameter values. Only a pipeline knows which template gets one, so none is applied.

use touchpaper_core::{Entry, Unknown, Value};
use touchpaper_fleet::{Digest, signs};
use touchpaper_format::Context;

const NOT_APPLIED: &str =
    "this gives a stack a parameter, and it is not known which template that stack has";

/// The values of `document` that name Bottlerocket, if it is such a file or one item of one.
pub(crate) fn unknowns(cx: Context<'_>, document: &Value<'_>) -> Vec<Unknown> {
    // The AWS CLI takes a list of keys and values, and CodePipeline a mapping.
    let mapped = document.get("Parameters").map(Value::entries).unwrap_or_default();
    let values = document.get("ParameterValue").into_iter().chain(mapped.map(Entry::value));
    let ours = values.filter(|value| value.as_str().is_some_and(signs::mentions_bottlerocket));
    let unknown = |value: &Value<'_>| {
        let inputs = Digest::of_all(Digest::of_value(cx.sources, value)).fingerprint();
        Unknown::new(value.span(), NOT_APPLIED).computed_from(inputs)
    };
    ours.map(unknown).collect()
}

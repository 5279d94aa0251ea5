//! How a chart is installed, and what it then prints.

use std::collections::BTreeSet;

use touchpaper_core::{Span, Unknown, Value as Input};
use touchpaper_syntax::template::Part;

use crate::failure::Failure;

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
    /// Whether those take the place of the chart's own `values.yaml`.
    pub replaces_defaults: bool,
    /// What takes the place of the chart's version, if whatever deploys it sets another.
    pub version: Option<Unknown>,
    /// Set this if values may be given that are not known. An empty default is then printed as an
    /// unknown wherever this holds of the line before it.
    pub needs_value: Option<fn(&str) -> bool>,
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

//! A `helm_release` of a chart that lies in the project.

use touchpaper_core::{Entry, Sources, Span, Table, Text, Unknown, Value, limits};
use touchpaper_format_helm::{Charts, Deployment, Layer};
use touchpaper_lang_terraform::{Instance, Shape, Term, paths};

use super::values;
use crate::{
    launch::cases::Case,
    search::{Existence, Search},
    terms::{self, Arguments},
};

/// Adds what the chart of `release` makes, and returns whether that chart is at hand. Its path starts
/// at the folder `root`.
pub(super) fn add<'s>(
    search: &mut Search<'_, 's>,
    release: &Instance,
    root: &str,
    charts: &mut Charts<'s>,
) -> bool {
    let (sources, existence) = (search.cx.sources, Existence::of(release));
    let Some((chart, span)) = folder_of_chart(search, release, root) else { return false };
    let Some(written) = search.arguments(release) else { return false };
    let given = Case::of(&existence).narrow_all(&written);

    let mut values = Vec::new();
    values.extend(items(given.get("values")).map(|text| layer_of_text(sources, text)));
    for name in ["set", "set_sensitive"] {
        let is_secret = name == "set_sensitive";
        values.extend(items(given.get(name)).map(|pair| layer_of_pair(sources, pair, is_secret)));
    }
    values.extend(items(given.get("set_list")).map(|pair| layer_of_list(sources, pair)));
    for name in ["set_wo", "postrender"] {
        values.extend(given.get(name).map(|values| unread(sources, values)));
    }
    let is_all_read = !values.iter().any(|layer| matches!(layer, Layer::Unknown(_)));
    let deployment = Deployment {
        chart,
        span,
        environment: search.environment.clone(),
        name: given.get("name").map(|name| terms::value(sources, name)),
        namespace: given.get("namespace").map(|name| terms::value(sources, name)),
        values,
        condition: existence.digest(),
        ..Deployment::default()
    }
    .installed(sources, None);
    let Some(description) = charts.deploy(&deployment) else { return false };
    search.found.absorb(description);
    // A text with branches has not been read in full, and is left to be judged where it stands.
    let is_straight = |text: &&Term<'s>| text.as_parts().is_some_and(terms::is_straight);
    items(written.get("values")).filter(|_| is_all_read).filter(is_straight).for_each(Term::claim);
    true
}

/// The folder, and where it is named.
fn folder_of_chart(
    search: &mut Search<'_, '_>,
    release: &Instance,
    root: &str,
) -> Option<(String, Span)> {
    let [chart, repository] =
        ["chart", "repository"].map(|name| Some(search.evaluator.argument(release, name)?.value));
    let (name, span) = chart.and_then(|chart| Some((chart.constant()?, chart.span)))?;
    let path = match repository.filter(|repository| !repository.is_empty()) {
        Some(repository) => format!("{}/{name}", repository.constant()?),
        None => name,
    };
    let folder = paths::beside(root, &path)?;
    touchpaper_format_helm::is_chart(search.cx, &folder).then_some((folder, span))
}

/// The items of a list. What is no list stands for all of them.
fn items<'t, 's>(list: Option<&'t Term<'s>>) -> impl Iterator<Item = &'t Term<'s>> {
    let all = list.map(|list| list.as_list().unwrap_or(std::slice::from_ref(list)));
    all.into_iter().flatten().filter(|item| !item.is_empty())
}

fn layer_of_text<'s>(sources: &'s Sources, text: &Term<'s>) -> Layer<'s> {
    match &text.shape {
        Shape::Encoded(_, values) if values.as_object().is_some() => {
            Layer::Values(terms::value(sources, values))
        }
        _ => values::as_yaml(sources, text).map_or_else(|| unread(sources, text), Layer::Yaml),
    }
}

fn unread<'s>(sources: &Sources, values: &Term<'_>) -> Layer<'s> {
    let reason =
        "these values are known only when Terraform runs, and may replace any of the chart's";
    Layer::Unknown(Unknown::new(values.span, reason).computed_from(values.fingerprint(sources)))
}

/// An item of `set_list`, if its path has only plain keys.
fn layer_of_list<'s>(sources: &Sources, pair: &Term<'s>) -> Layer<'s> {
    let given = Arguments(pair.as_object().cloned().unwrap_or_default());
    let path = given.constant("name").filter(|path| !path.contains(['[', '\\']));
    let Some((path, list)) = path.zip(given.get("value")) else { return unread(sources, pair) };
    let below = |inner, key: &str| {
        let entry = Entry::new(Text::new(key.to_owned(), pair.span), inner);
        Value::from(Table::from_entries(vec![entry], |_, _| ())).at(pair.span)
    };
    if path.split('.').count() > limits::DEPTH {
        return unread(sources, pair);
    }
    Layer::Values(path.rsplit('.').fold(terms::value(sources, list), below))
}

fn layer_of_pair<'s>(sources: &Sources, pair: &Term<'s>, is_secret: bool) -> Layer<'s> {
    let given = Arguments(pair.as_object().cloned().unwrap_or_default());
    let (Some(path), Some(value)) =
        (given.get("name").and_then(terms::known_text), given.get("value"))
    else {
        return unread(sources, pair);
    };
    if is_secret {
        sources.conceal(value.span);
    }
    let text = terms::value(sources, value).as_text().map(Text::into_owned);
    let unknown = || Text::unknown(sources.unknown(value.to_unknown(sources)));
    let value = text.or_else(|| terms::known_text(value)).unwrap_or_else(unknown);
    Layer::Set {
        path,
        value,
        is_string: given.constant("type").is_some_and(|kind| kind == "string"),
    }
}

//! What `touchpaper terraform` gives to an `external` data source.
//!
//! Its text is the headers that would be printed, which decide whether it fits its place, and one
//! placeholder. A node group that gets that placeholder is given the NodeSpec's settings for it.

use std::{cell::RefCell, collections::HashMap};

use touchpaper_core::{Fingerprint, Span, Table, Target, Unknown, dotted};
use touchpaper_fleet::{
    Diagnostics, Digest, Judgement, NodeGroup, UserData,
    user_data::{Carrier, Written},
};
use touchpaper_format::{Context, manifest::Manifest, read::judge_description, recognise::stem};
use touchpaper_lang_terraform::{Evaluator, Instance, Object, Shape, Term, parts};
use touchpaper_syntax::{
    template::{self, Part},
    toml::Version,
};

use crate::{fragment::HEADER_KEYS, terms::yaml};

const PRINTED_LATER: &str = "`touchpaper terraform` prints this when Terraform runs";

/// The results of one environment.
#[derive(Default)]
pub(crate) struct OwnResults<'s> {
    by_instance: RefCell<HashMap<usize, Option<Term<'s>>>>,
    by_placeholder: RefCell<HashMap<Span, Spec<'s>>>,
}

/// A NodeSpec of which all branches are decided.
struct Spec<'s> {
    written: Term<'s>,
    settings: Table<'static>,
    diagnostics: Diagnostics,
}

impl<'s> OwnResults<'s> {
    /// The `result` of an `external` data source, if it runs Touchpaper.
    pub(crate) fn result(
        &self,
        cx: Context<'s>,
        evaluator: &mut Evaluator<'_, 's>,
        instance: &Instance,
    ) -> Option<Term<'s>> {
        if let Some(known) = self.by_instance.borrow().get(&instance.id) {
            return known.clone();
        }
        let result = self.evaluate(cx, evaluator, instance);
        self.by_instance.borrow_mut().insert(instance.id, result.clone());
        result
    }

    fn evaluate(
        &self,
        cx: Context<'s>,
        evaluator: &mut Evaluator<'_, 's>,
        instance: &Instance,
    ) -> Option<Term<'s>> {
        let (arguments, span) = (evaluator.arguments(instance), instance.span);
        let given = arguments.as_object().filter(|_| evaluator.afford(arguments.size))?;
        let query =
            given.get("query").filter(|_| given.get("program").is_some_and(is_touchpaper))?;
        let inputs = arguments.fingerprint(cx.sources);
        let query = query.as_object()?;
        let spec = read_spec(cx, query);
        let settings =
            spec.as_ref().map_or_else(|| read_fragments(cx, query), |own| own.settings.clone());

        // What a NodeSpec refers to is not among the arguments.
        let inputs = inputs.and(Digest::of_table(cx.sources, &settings).fingerprint());
        let rest = cx.sources.unknown(Unknown::new(span, PRINTED_LATER).computed_from(inputs));
        self.by_placeholder.borrow_mut().extend(spec.map(|spec| (rest, spec)));
        let text = |text: &str| parts::supplied(text, span);
        let placeholder = |inputs| {
            Part::Hole(cx.sources.unknown(Unknown::new(span, PRINTED_LATER).computed_from(inputs)))
        };
        let ending = [Part::Hole(rest), text("\n")];
        let mut headers = Vec::new();
        collect_headers(&settings, &mut vec!["settings"], &mut headers);
        if headers.is_empty() {
            headers.push("[settings]\n".to_owned());
        }

        let toml =
            Term::leaf(Shape::Text([&[text(&headers.concat())], &ending[..]].concat()), span);
        let gzipped = query.get("gzip").and_then(Term::constant).is_some_and(|word| word == "true");
        let mut result = Object::open(inputs);
        result.set("base64", Term::leaf(Shape::Base64 { plain: toml.clone(), gzipped }, span));
        result.set("toml", toml);
        headers.retain(|header| header != "[settings.kubernetes]\n");
        let mut fragment = Vec::new();
        if let Some(key) = first_kubernetes_key(&settings) {
            fragment.extend([
                text(&format!("{key} = ")),
                placeholder(Fingerprint::of(key)),
                text("\n"),
            ]);
        }
        fragment.extend([text(&headers.concat())].into_iter().chain(ending));
        result.set("eks_module_fragment", Term::leaf(Shape::Text(fragment), span));
        Some(evaluator.make(Shape::Object(result), span, Vec::new()))
    }

    /// Whether `parts` have a result in them.
    pub(crate) fn is_in(&self, parts: &[Part<'_>]) -> bool {
        let results = self.by_instance.borrow();
        let texts = results
            .values()
            .flatten()
            .filter_map(|result| result.as_object()?.get("toml")?.as_parts());
        let is_placeholder =
            |own: Span| parts.iter().any(|part| matches!(part, Part::Hole(hole) if *hole == own));
        texts.flatten().any(|part| matches!(part, Part::Hole(own) if is_placeholder(*own)))
    }

    /// Gives `written` the settings of the NodeSpec that it has the result of, and returns what is
    /// wrong with the rest of that spec.
    pub(crate) fn fill_in(&self, written: &mut Written<'s>) -> Option<Diagnostics> {
        let specs = self.by_placeholder.borrow();
        let (position, spec) =
            written.parts.iter().enumerate().find_map(|(at, part)| match part {
                Part::Hole(hole) => Some((at, specs.get(hole)?)),
                _ => None,
            })?;
        written.parts.remove(position);
        written.added = spec.settings.clone();
        spec.written.claim();
        Some(spec.diagnostics.clone())
    }
}

fn is_touchpaper(program: &Term<'_>) -> bool {
    let words = program.as_list().unwrap_or_default().iter().filter_map(Term::as_parts);
    let words: Vec<String> = words.map(template::outline).collect();
    words.windows(2).any(|pair| stem(&pair[0]) == "touchpaper" && pair[1] == "terraform")
}

/// The header of each table that has values of its own.
fn collect_headers<'t>(table: &'t Table<'_>, path: &mut Vec<&'t str>, headers: &mut Vec<String>) {
    if table.iter().any(|entry| entry.value().as_table().is_none()) {
        headers.push(format!("[{}]\n", dotted(path.iter().copied())));
    }
    // No deeper table is one that a module or a user is likely to open too.
    if path.len() == 3 {
        return;
    }
    for entry in table {
        if let Some((name, inner)) = entry.name().zip(entry.value().as_table()) {
            path.push(name);
            collect_headers(inner, path, headers);
            path.pop();
        }
    }
}

fn first_kubernetes_key<'t>(settings: &'t Table<'_>) -> Option<&'t str> {
    let values =
        settings.get("kubernetes")?.entries().filter(|entry| entry.value().as_table().is_none());
    values.filter_map(|entry| entry.name()).find(|key| !HEADER_KEYS.contains(key))
}

/// The one node that `query` asks of a NodeSpec.
fn read_spec<'s>(cx: Context<'s>, query: &Object<'s>) -> Option<Spec<'s>> {
    let written = query.get("nodespec")?;
    let parts = match &written.shape {
        Shape::Encoded(_, object) => yaml::of(cx, object),
        _ => written.as_parts()?.to_vec(),
    };
    let wanted = query.get("node").map(Term::constant);
    let found = RefCell::new(Vec::new());
    let collect = |groups: Vec<NodeGroup<'_>>| {
        for group in groups {
            let is_wanted = wanted.as_ref().is_none_or(|name| name.as_ref() == Some(&group.name));
            if let UserData::Generated(generated) = &group.user_data
                && is_wanted
            {
                let mut settings = Table::default();
                generated
                    .settings
                    .tables()
                    .for_each(|layer| settings.merge(layer.owned(), &mut |_, _, _| ()));
                found.borrow_mut().push((settings, group.diagnostics));
            }
        }
        Judgement::default()
    };
    let judgement = judge_description(cx, Manifest::template(parts).into(), &collect);
    let [(settings, mut diagnostics)] = found.into_inner().try_into().ok()?;
    diagnostics.absorb(judgement.diagnostics);
    Some(Spec { written: written.clone(), settings, diagnostics })
}

/// What the `fragments` of `query` set. They are judged where they are written.
fn read_fragments(cx: Context<'_>, query: &Object<'_>) -> Table<'static> {
    let mut settings = Table::default();
    let Some(Shape::Encoded(_, list)) = query.get("fragments").map(|own| &own.shape) else {
        return settings;
    };
    for parts in list.shape.children().filter_map(Term::as_parts) {
        for rendering in template::render(cx.sources, parts, false).each {
            let reader = cx.toml_reader(Target::default());
            let read = reader.read(rendering.source, Version::V1_0, Carrier::default());
            settings.merge(read.settings.owned(), &mut |_, _, _| ());
        }
    }
    settings
}

//! What the tests share: evaluating files in memory, and generating code.

#![allow(dead_code, unreachable_pub, reason = "each test uses a part of it")]

pub mod grammar;

use std::{collections::BTreeMap, path::PathBuf};

use serde_json::Value as Json;
use touchpaper_core::{Budget, Sources};
use touchpaper_files::Reader;
use touchpaper_lang_terraform::{Defaults, Evaluator, Inputs, Modules, NoHooks, Shape, Term};

/// Inputs under which defaults are values, as they are for OpenTofu.
pub fn with_files(variable_files: &[&str]) -> Inputs {
    let variable_files = variable_files.iter().map(|name| (*name).to_owned()).collect();
    Inputs { variable_files, workspace: None, defaults: Defaults::Values }
}

/// What `ask` learns of the root at the top of `files`.
pub fn evaluate<T>(
    files: &[(&str, &str)],
    inputs: &Inputs,
    ask: impl FnOnce(&mut Evaluator<'_, '_>) -> T,
) -> T {
    let files: BTreeMap<PathBuf, Vec<u8>> =
        files.iter().map(|(name, text)| (name.into(), Vec::from(*text))).collect();
    let (sources, budget) = (Sources::default(), Budget::default());
    let reader = Reader::new(&files, &sources);
    let modules = Modules::new(&reader);
    let root = modules.in_folder("");
    assert!(root.broken.is_empty(), "{:?} in {files:?}", root.broken[0].1);
    ask(&mut Evaluator::new(&modules, root, inputs, &budget, &NoHooks))
}

/// `term` as JSON, if all of it is known.
pub fn as_json(term: &Term<'_>) -> Option<Json> {
    Some(match &term.shape {
        Shape::Null => Json::Null,
        Shape::Boolean(boolean) => Json::from(*boolean),
        Shape::Number(digits) => digits.parse().expect("a number prints as JSON"),
        Shape::Text(_) => Json::from(term.constant()?),
        Shape::List(items) => Json::Array(items.iter().map(as_json).collect::<Option<_>>()?),
        Shape::Object(object) if !object.is_open() => {
            let fields = object
                .fields
                .iter()
                .map(|(name, field)| Some((name.clone(), as_json(&field.value)?)));
            Json::Object(fields.collect::<Option<_>>()?)
        }
        _ => return None,
    })
}

/// The root's output `name`, if all of it is known.
pub fn output(files: &[(&str, &str)], inputs: &Inputs, name: &str) -> Option<Json> {
    evaluate(files, inputs, |evaluator| as_json(evaluator.outputs().get(name)?))
}

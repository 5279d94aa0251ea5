//! A NodeSpec's own fields, from its JSON schema.

use serde_json::Value as Json;
use touchpaper_core::{Registry, schema};

use super::Choice;

/// The fields below `keys`, or the values that it may have if it `is_value`.
pub(super) fn choices(registry: &Registry, keys: &[&str], is_value: bool) -> Vec<Choice> {
    let root: Json = serde_json::from_str(&schema::nodespec(registry)).unwrap_or_default();
    let mut here = forms(&root, &root);
    for key in keys {
        let inner = here
            .iter()
            .map(|form| form["properties"].get(key).unwrap_or(&form["additionalProperties"]));
        here = inner.flat_map(|inner| forms(&root, inner)).collect();
    }
    if is_value {
        return here.into_iter().flat_map(values).collect();
    }
    let fields = here.into_iter().filter_map(|form| form["properties"].as_object()).flatten();
    let mut fields: Vec<_> = fields
        .map(|(name, field)| Choice::key(name.clone(), description(&forms(&root, field))))
        .collect();
    fields.sort_by(|left, right| left.text.cmp(&right.text));
    fields.dedup_by(|later, first| later.text == first.text);
    fields
}

/// `schema`, and all that it may stand for. In YAML an item of a list is typed as the list is.
fn forms<'j>(root: &'j Json, schema: &'j Json) -> Vec<&'j Json> {
    let target = schema["$ref"].as_str().and_then(|path| root.pointer(path.strip_prefix('#')?));
    let options = ["anyOf", "oneOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    let inner = target.into_iter().chain(options).chain(schema.get("items"));
    [schema].into_iter().chain(inner.flat_map(|inner| forms(root, inner))).collect()
}

fn description(forms: &[&Json]) -> String {
    forms.iter().find_map(|form| form["description"].as_str()).unwrap_or_default().to_owned()
}

fn values(form: &Json) -> Vec<Choice> {
    let listed = form["enum"].as_array().into_iter().flatten().chain(form.get("const"));
    let mut texts: Vec<_> = listed.filter_map(Json::as_str).collect();
    // Text may be written as a boolean too, which is no reason to offer one.
    let types = form["type"].as_array().map_or(std::slice::from_ref(&form["type"]), Vec::as_slice);
    if types.iter().any(|name| name == "boolean") && types.iter().all(|name| name != "string") {
        texts.extend(["false", "true"]);
    }
    texts.into_iter().map(|text| Choice::value(text.to_owned(), description(&[form]))).collect()
}

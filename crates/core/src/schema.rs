//! JSON schemas for editors, made from the declarations.
//!
//! A schema knows no release or variant, so it takes whatever some node takes.

use schemars::{generate::SchemaSettings, json_schema};
use serde_json::{Map, Value as Json, json};

use crate::{Format, Kind, Registry, model::Branch};

const DRAFT: &str = "http://json-schema.org/draft-07/schema#";

/// The schema of raw user data, as JSON text.
pub fn settings(registry: &Registry) -> String {
    let schema = json_schema!({
        "$schema": DRAFT,
        "title": "Bottlerocket user data",
        "description": "A node reads only the `settings` table.",
        "type": "object",
        "properties": { "settings": Writer { registry, nodespec: false }.branch(&registry.root) },
    });
    format!("{:#}\n", schema.as_value())
}

/// The schema of a NodeSpec, as JSON text.
pub fn nodespec(registry: &Registry) -> String {
    let mut generator = SchemaSettings::draft07()
        .with(|settings| settings.inline_subschemas = true)
        .into_generator();
    let mut blocks: Map<String, Json> = registry
        .blocks()
        .map(|block| (block.name().into(), block.schema(&mut generator).to_value()))
        .collect();
    blocks.values_mut().for_each(tidy_block);
    blocks.insert("target".into(), json!({
        "description": "The image that the node boots.",
        "type": ["object", "null"],
        "additionalProperties": false,
        "properties": {
            "variant": { "description": "Such as `aws-k8s-1.33`.", "type": ["string", "null"] },
            "osVersion": { "description": "Such as `1.50.0` or `latest`.", "type": ["string", "number", "null"] },
        },
    }));
    let mut settings = Writer { registry, nodespec: true }.branch(&registry.root);
    settings["description"] = "Any Bottlerocket setting, by its own name.".into();
    blocks.insert("settings".into(), settings);

    let pool: Map<String, Json> = blocks
        .keys()
        .map(|name| (name.clone(), json!({ "$ref": format!("#/definitions/{name}") })))
        .collect();
    let mut top = pool.clone();
    top.insert("apiVersion".into(), json!({ "const": "touchpaper/v1" }));
    top.insert("kind".into(), json!({ "const": "NodeSpec" }));
    top.insert("metadata".into(), json!({
        "type": ["object", "null"],
        "properties": { "name": { "description": "The node's name.", "type": ["string", "number"] } },
    }));
    top.insert("pools".into(), json!({
        "description": "Each pool is one node: the blocks above, overlaid with its own. `null` removes.",
        "type": ["object", "null"],
        "additionalProperties": { "type": ["object", "null"], "additionalProperties": false, "properties": pool },
    }));
    blocks.insert(
        "reference".into(),
        json!({
            "description": "Text from a file beside the spec, or from an environment variable.",
            "type": "object",
            "properties": { "file": { "type": "string" }, "env": { "type": "string" } },
            "additionalProperties": false,
            "minProperties": 1,
            "maxProperties": 1,
        }),
    );
    let schema = json_schema!({
        "$schema": DRAFT,
        "title": "Touchpaper NodeSpec",
        "type": "object",
        "required": ["apiVersion", "kind"],
        "additionalProperties": false,
        "properties": top,
        "definitions": blocks,
    });
    format!("{:#}\n", schema.as_value())
}

/// `{file: …}` or `{env: …}`.
pub(crate) fn reference() -> Json {
    json!({ "$ref": "#/definitions/reference" })
}

/// Keeps the first paragraph of each Rust doc comment, and allows `null` wherever a pool can use it.
fn tidy_block(schema: &mut Json) {
    let Some(object) = schema.as_object_mut() else { return };
    if let Some(Json::String(description)) = object.get_mut("description") {
        *description = description.split("\n\n").next().unwrap_or_default().replace('\n', " ");
    }
    for (keyword, inner) in object.iter_mut() {
        match (keyword.as_str(), inner) {
            ("properties", Json::Object(fields)) => fields.values_mut().for_each(tidy_block),
            ("additionalProperties", inner) => tidy_block(inner),
            _ => {}
        }
    }
    allow_null(schema);
}

fn allow_null(schema: &mut Json) {
    match (schema.get("type").cloned(), schema.get_mut("anyOf")) {
        (_, Some(Json::Array(forms))) if !forms.contains(&json!({ "type": "null" })) => {
            forms.push(json!({ "type": "null" }));
        }
        (Some(Json::String(only)), None) => schema["type"] = json!([only, "null"]),
        _ => {}
    }
}

struct Writer<'r> {
    registry: &'r Registry,
    /// In a NodeSpec a string may be any scalar or a reference, and a pool may hold part of a table.
    nodespec: bool,
}

impl Writer<'_> {
    fn branch(&self, branch: &Branch) -> Json {
        let mut schema = match self.registry.setting_of(branch) {
            Some(setting) => {
                let mut schema = self.kind(&setting.kind, branch);
                if self.nodespec {
                    schema = json!({ "anyOf": [schema, reference()] });
                }
                let since = setting.first_release(setting.variants);
                schema["description"] =
                    format!("{} Since {since}; {}.", setting.description(), setting.variants)
                        .into();
                schema
            }
            None => self.table(branch),
        };
        if self.nodespec {
            allow_null(&mut schema);
        }
        schema
    }

    fn table(&self, branch: &Branch) -> Json {
        let mut fields = Map::new();
        for (name, child) in branch.fixed.iter().filter(|(_, child)| child.is_declared()) {
            fields.extend(child.alias.map(|alias| (alias.into(), self.branch(child))));
            fields.insert((*name).into(), self.branch(child));
        }
        let mut schema = json!({ "type": "object", "additionalProperties": branch.tolerant });
        if let Some((format, child)) = branch.chosen.as_deref() {
            schema["additionalProperties"] = self.branch(child);
            if let Some(pattern) = format.pattern.filter(|_| fields.is_empty()) {
                schema["propertyNames"] = json!({ "pattern": pattern });
            }
        }
        if !fields.is_empty() {
            schema["properties"] = fields.into();
        }
        if !branch.required.is_empty() && !self.nodespec {
            schema["required"] = json!(branch.required);
        }
        schema
    }

    fn kind(&self, kind: &Kind, branch: &Branch) -> Json {
        let list = |item: Json| json!({ "type": "array", "items": item });
        let item = |kind: &Kind| match self.kind(kind, branch) {
            schema if self.nodespec => json!({ "anyOf": [schema, reference()] }),
            schema => schema,
        };
        match *kind {
            Kind::Boolean => json!({ "type": "boolean" }),
            Kind::Integer(i64::MIN, i64::MAX) => json!({ "type": "integer" }),
            Kind::Integer(min, i64::MAX) => json!({ "type": "integer", "minimum": min }),
            Kind::Integer(min, max) => json!({ "type": "integer", "minimum": min, "maximum": max }),
            Kind::Multiple(step, below) => {
                json!({ "type": "integer", "multipleOf": step, "exclusiveMaximum": below })
            }
            Kind::Fraction => json!({ "type": "number", "exclusiveMinimum": 0, "maximum": 1 }),
            Kind::Text(format) => self.text(format),
            // A YAML 1.1 editor reads an unquoted `off` as `false`.
            Kind::Choice(choices) if self.nodespec && choices.contains(&"off") => {
                json!({ "anyOf": [{ "enum": choices }, { "const": false }] })
            }
            Kind::Choice(choices) => json!({ "type": "string", "enum": choices }),
            Kind::List(kind) => list(item(kind)),
            Kind::NonEmptyList(kind) => {
                json!({ "type": "array", "items": item(kind), "minItems": 1 })
            }
            Kind::Pair(left, right) => {
                json!({ "type": "array", "items": [item(left), item(right)], "minItems": 2, "maxItems": 2 })
            }
            Kind::Command(program) => json!({
                "type": "array", "items": [{ "const": program }], "additionalItems": item(&Kind::STRING), "minItems": 1,
            }),
            Kind::Map(_, values) => {
                json!({ "type": "object", "additionalProperties": item(values) })
            }
            Kind::Tables => {
                list(branch.item.as_ref().map_or(json!({}), |fields| self.table(fields)))
            }
            Kind::Either(kinds) => {
                json!({ "anyOf": kinds.iter().map(|kind| self.kind(kind, branch)).collect::<Json>() })
            }
            Kind::Since(_, kind) | Kind::Before(_, kind) => self.kind(kind, branch),
        }
    }

    fn text(&self, format: &Format) -> Json {
        let types =
            if self.nodespec { json!(["string", "number", "boolean"]) } else { json!("string") };
        let mut schema = json!({ "type": types });
        if let Some(pattern) = format.pattern {
            schema["pattern"] = pattern.into();
        }
        schema
    }
}

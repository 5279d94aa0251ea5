//! Writes values out as `jsonencode` does.

use super::term::{Shape, Syntax, Term};

/// The text of `term`, if it is the JSON of a value of which all is known.
pub(crate) fn encoded(term: &Term<'_>) -> Option<String> {
    match &term.shape {
        Shape::Encoded(Syntax::Json, value) => written(value),
        _ => None,
    }
}

fn written(value: &Term<'_>) -> Option<String> {
    Some(match &value.shape {
        Shape::Null => "null".to_owned(),
        Shape::Boolean(_) | Shape::Number(_) => value.constant()?,
        Shape::Text(_) => quoted(&value.constant()?),
        Shape::List(items) => {
            let items: Vec<String> = items.iter().map(written).collect::<Option<_>>()?;
            format!("[{}]", items.join(","))
        }
        Shape::Object(object) if !object.is_open() => {
            let mut fields = Vec::with_capacity(object.fields.len());
            for (name, field) in &object.fields {
                fields.push(format!("{}:{}", quoted(name), written(&field.value)?));
            }
            format!("{{{}}}", fields.join(","))
        }
        // JSON within JSON is left unknown, since each level doubles its backslashes.
        _ => return None,
    })
}

/// A JSON string as Go writes it, which is also safe within HTML.
pub(crate) fn quoted(text: &str) -> String {
    let mut quoted = String::with_capacity(text.len() + 2);
    for letter in serde_json::Value::from(text).to_string().chars() {
        match letter {
            '<' | '>' | '&' | '\u{2028}' | '\u{2029}' => {
                quoted.push_str(&format!("\\u{:04x}", u32::from(letter)));
            }
            _ => quoted.push(letter),
        }
    }
    quoted
}

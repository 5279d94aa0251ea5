//! `--set` and `--set-string`.

use touchpaper_core::{Data, Entry, Span, Table, Text, Value, limits};

/// Helm takes no higher index than this.
const HIGHEST_INDEX: usize = 65_536;

enum Step {
    Key(String),
    Index(usize),
}

/// The layer that `--set path=value` lays over the layers `below`, or `None` if that is not known.
///
/// With `is_string` it is `--set-string`. An index changes one item of the topmost list at its path.
pub fn set<'a>(
    below: &[Value<'a>],
    path: &Text<'_>,
    value: &Text<'_>,
    is_string: bool,
) -> Option<Value<'a>> {
    let steps = steps(path.known()?)?;
    let keys =
        steps.iter().map_while(|step| if let Step::Key(key) = step { Some(key) } else { None });
    let mut list = None;
    for layer in below.iter().rev().filter(|_| keys.clone().count() < steps.len()) {
        let found = keys.clone().try_fold(layer, |value, key| match value.data() {
            Data::Unknown => Some(value),
            _ => value.get(key),
        });
        list = list.or(found);
    }
    if list.is_some_and(|list| matches!(list.data(), Data::Unknown)) {
        return None;
    }
    let (above, within) = steps.split_at(keys.count());
    let changed = put(list.cloned(), within, typed_list(value, is_string), path.span());
    Some(put(None, above, changed, path.span()))
}

/// Such as `a.b\.c[0].d`.
fn steps(path: &str) -> Option<Vec<Step>> {
    let mut steps = Vec::new();
    for part in split_unescaped(path, '.') {
        let mut pieces = part.split('[');
        steps.push(Step::Key(pieces.next().filter(|key| !key.is_empty())?.to_owned()));
        for index in pieces {
            let index =
                index.strip_suffix(']')?.parse().ok().filter(|index| *index <= HIGHEST_INDEX)?;
            steps.push(Step::Index(index));
        }
    }
    let items: usize =
        steps.iter().map(|step| if let Step::Index(index) = step { *index } else { 0 }).sum();
    // Each item before an index is made too, and a short path must not ask for many.
    (steps.len() <= limits::DEPTH / 2 && items <= 16 * path.len()).then_some(steps)
}

/// Splits `text` at each `separator` that no backslash escapes, and takes the backslashes out.
fn split_unescaped(text: &str, separator: char) -> Vec<String> {
    let (mut parts, mut part, mut letters) = (Vec::new(), String::new(), text.chars());
    while let Some(letter) = letters.next() {
        match letter {
            '\\' => part.extend(letters.next()),
            _ if letter == separator => parts.push(std::mem::take(&mut part)),
            _ => part.push(letter),
        }
    }
    parts.push(part);
    parts
}

/// `old`, with `new` at the end of `steps`.
fn put<'a>(old: Option<Value<'a>>, steps: &[Step], new: Value<'a>, at: Span) -> Value<'a> {
    let Some((step, rest)) = steps.split_first() else { return new };
    let data = match (step, old.map(Value::into_data)) {
        (Step::Key(key), old) => {
            let mut table =
                if let Some(Data::Table(table)) = old { table } else { Table::default() };
            let inner = table.remove(key).map(|entry| entry.into_parts().1);
            // A key that is as long as its place would be taken for an unquoted one, and typed.
            table.insert(Entry::new(
                Text::new(key.clone(), at.with_range(at.range().start..at.range().start)),
                put(inner, rest, new, at),
            ));
            Data::Table(table)
        }
        (Step::Index(index), old) => {
            let mut items = if let Some(Data::List(items)) = old { items } else { Vec::new() };
            items.resize(items.len().max(index + 1), Value::new(Data::Null, at));
            let inner = std::mem::replace(&mut items[*index], Value::new(Data::Null, at));
            items[*index] = put(Some(inner), rest, new, at);
            Data::List(items)
        }
    };
    Value::new(data, at)
}

/// `{a,b}` is a list.
fn typed_list(value: &Text<'_>, is_string: bool) -> Value<'static> {
    let Some(text) = value.known() else {
        let is_whole = value.as_str().chars().count() == 1 && !is_string;
        return if is_whole {
            Value::new(Data::Unknown, value.span())
        } else {
            value.clone().into_owned().into()
        };
    };
    let scalar = |text: String| {
        Value::new(if is_string { Data::String(text.into()) } else { typed(text) }, value.span())
    };
    match text.strip_prefix('{').and_then(|text| text.strip_suffix('}')) {
        Some(items) => Value::list(split_unescaped(items, ',').into_iter().map(scalar)),
        None => scalar(split_unescaped(text, ',').join(",")),
    }
}

fn typed(text: String) -> Data<'static> {
    match (text.to_ascii_lowercase().as_str(), text.parse()) {
        ("true", _) => Data::Boolean(true),
        ("false", _) => Data::Boolean(false),
        ("null", _) => Data::Null,
        (digits, Ok(integer)) if digits == "0" || !digits.starts_with('0') => {
            Data::Integer(integer)
        }
        _ => Data::String(text.into()),
    }
}

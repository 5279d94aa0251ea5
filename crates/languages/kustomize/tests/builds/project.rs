//! A project in memory, and its builds as text.

use std::{collections::BTreeMap, path::PathBuf};

use touchpaper_core::{Budget, Data, HOLE, Sources, Span, Table, Value};
use touchpaper_files::Reader;
use touchpaper_lang_kustomize::{Build, Builder, Interest};
use touchpaper_syntax::yaml::typed_1_1;

pub(crate) type Project = BTreeMap<PathBuf, Vec<u8>>;

pub(crate) fn project(files: &[(&str, &str)]) -> Project {
    files.iter().map(|(name, text)| (name.into(), text.as_bytes().to_vec())).collect()
}

pub(crate) fn with_builder<T>(
    files: &Project,
    run: impl for<'s> FnOnce(&Builder<'s>, &'s Sources, &Budget) -> T,
) -> T {
    let (sources, budget) = (Sources::default(), Budget::default());
    let reader = Reader::new(files, &sources);
    let interest = Interest {
        kinds: vec!["Class"],
        is_mentioned_in: Box::new(|text| text.contains("classes")),
    };
    run(&Builder::new(&reader, &budget, interest), &sources, &budget)
}

pub(crate) fn built<T>(
    files: &Project,
    folder: &str,
    look: impl FnOnce(&Build<'_>, &Sources) -> T,
) -> T {
    with_builder(files, |builder, sources, _| {
        look(&builder.build(folder, &Table::default()), sources)
    })
}

/// One line for each scalar, with its path and the type that kubectl gives it. `?` is unknown.
/// Keys that are null are left out, as the API server leaves them out.
pub(crate) fn lines(value: &Value<'_>) -> BTreeMap<String, String> {
    fn add(value: &Value<'_>, path: &str, lines: &mut BTreeMap<String, String>) {
        let shown = match value.data() {
            Data::Table(table) => {
                for entry in
                    table.iter().filter(|entry| !matches!(entry.value().data(), Data::Null))
                {
                    add(entry.value(), &format!("{path}/{}", entry.key().as_str()), lines);
                }
                "{}".to_owned()
            }
            Data::List(items) => {
                for (index, item) in items.iter().enumerate() {
                    add(item, &format!("{path}/{index}"), lines);
                }
                "[]".to_owned()
            }
            _ => shown(value),
        };
        lines.insert(path.to_owned(), shown);
    }
    let mut lines = BTreeMap::new();
    add(value, "", &mut lines);
    lines
}

pub(crate) fn shown(scalar: &Value<'_>) -> String {
    match scalar.data() {
        Data::Plain(text) => match typed_1_1(text) {
            Some(Data::Boolean(boolean)) => boolean.to_string(),
            Some(Data::Integer(integer)) => integer.to_string(),
            Some(Data::Float(float)) => float.to_string(),
            _ => format!("{text:?}"),
        },
        Data::String(text) => format!("{text:?}"),
        Data::Partial(text) => format!("?{:?}", text.replace(HOLE, "?")),
        Data::Unknown => "?".to_owned(),
        other => other.type_name().to_owned(),
    }
}

/// Such as `base/class.yaml:7`.
pub(crate) fn place(sources: &Sources, span: Span) -> String {
    let (file, start) = (sources.file_of(span).unwrap(), sources.resolve(span).range().start);
    format!("{}:{}", file.name(), 1 + file.text()[..start].matches('\n').count())
}

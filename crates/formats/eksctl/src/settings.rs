//! `bottlerocket.settings`, which eksctl copies without looking.

use touchpaper_core::{Data, Entry, Fault, Table, Value, rules, shown_path};
use touchpaper_fleet::rules::GENERATOR_DEFECT;
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_syntax::yaml::typed_1_1;

use crate::rules::REFUSES;

/// The settings with each scalar typed as eksctl types it.
pub(crate) fn typed<'d>(fields: &mut Fields<'_>, settings: Map<'d>) -> Table<'d> {
    table(fields, settings, &mut vec!["settings"])
}

fn table<'d>(fields: &mut Fields<'_>, map: Map<'d>, path: &mut Vec<&'d str>) -> Table<'d> {
    let entry = |entry: &'d Entry<'d>| {
        let key = fields
            .retyped_key(entry)
            .map_or(entry.key().borrowed(), |read| entry.key().derive(read));
        path.push(entry.key().as_str());
        let value = value(fields, entry.value(), path);
        path.pop();
        Entry::new(key, value)
    };
    let entries = map.entries().map(entry).collect();
    Table::from_entries(entries, |first, second| {
        let fault = Fault::new(
            &rules::DUPLICATE_KEY,
            second.key().span(),
            "YAML 1.1 reads this key as the same as another",
        );
        fields.report(fault.related(first.key().span(), "that is").help("quote both keys"));
    })
}

fn value<'d>(
    fields: &mut Fields<'_>,
    written: &'d Value<'d>,
    path: &mut Vec<&'d str>,
) -> Value<'d> {
    let key = |path: &[&str]| shown_path(path.iter().copied());
    let data = match written.data() {
        Data::Table(_) => Data::Table(table(fields, Map(Some(written)), path)),
        Data::List(items) => {
            Data::List(items.iter().map(|item| value(fields, item, path)).collect())
        }
        Data::Plain(text) => typed_1_1(text).unwrap_or(Data::String((&**text).into())),
        _ => written.borrowed().into_data(),
    };
    let refused = match &data {
        Data::Null => "a null",
        Data::Float(float) if !float.is_finite() => "a number that is not finite",
        Data::String(text) if text.contains(is_mangled) => {
            let message = format!(
                "`{}` is rendered here, but eksctl mangles a control or rare character in it",
                key(path)
            );
            fields.report(
                Fault::new(&GENERATOR_DEFECT, written.span(), message)
                    .key(key(path))
                    .help("let Touchpaper render it, or remove that character"),
            );
            ""
        }
        _ => "",
    };
    if refused.is_empty() {
        return Value::new(data, written.span());
    }
    let fault = Fault::new(
        &rules::MISSING_VALUE,
        written.span(),
        format!("`{}` is {refused}, which eksctl refuses", key(path)),
    );
    fields.report(fault.key(key(path)).help("give it a value, or remove it"));
    Value::new(Data::Unknown, written.span())
}

/// eksctl's TOML writer leaves two control characters raw, and looks at only 16 bits of others.
fn is_mangled(character: char) -> bool {
    matches!(character, '\u{1f}' | '\u{7f}')
        || character > '\u{ffff}' && u32::from(character) & 0xffff < 0x1f
}

/// Takes out a key of `kubernetes` that eksctl keeps for itself or for EKS.
pub(crate) fn refuse(
    fields: &mut Fields<'_>,
    kubernetes: &mut Table<'_>,
    key: &str,
    why: &str,
    help: &str,
) {
    if let Some(entry) = kubernetes.remove(key) {
        let key = format!("settings.kubernetes.{key}");
        fields.report(
            Fault::new(&REFUSES, entry.key().span(), format!("eksctl refuses `{key}` {why}"))
                .key(key)
                .help(help),
        );
    }
}

//! The whole result of a case, pinned in a file, so that any change to it is seen.

use std::{fs, path::Path};

use serde_json::Value as Json;

/// One finding, given in its JSON form, with a line for each field.
pub fn describe(finding: &Json) -> String {
    let fields = finding.as_object().into_iter().flatten();
    let line = |(name, value): (&String, &Json)| match value.as_str() {
        Some(text) => format!("{name}: {text}").trim_end().to_owned() + "\n",
        None => format!("{name}: {value}\n"),
    };
    fields.map(line).collect::<String>() + "\n"
}

/// Holds `actual` to the file at `path`, where no file means no text. With `TOUCHPAPER_BLESS`
/// set, it writes the file instead.
pub fn compare(path: &Path, actual: &str) -> Result<(), String> {
    let pinned = fs::read_to_string(path).unwrap_or_default();
    if pinned == actual {
        return Ok(());
    }
    if std::env::var_os("TOUCHPAPER_BLESS").is_some() {
        let written =
            if actual.is_empty() { fs::remove_file(path) } else { fs::write(path, actual) };
        return written.map_err(|error| format!("{}: {error}", path.display()));
    }
    let same = pinned.lines().zip(actual.lines()).take_while(|(old, new)| old == new).count();
    let [old, new] = [&pinned, actual].map(|text| text.lines().nth(same).unwrap_or("(nothing)"));
    Err(format!(
        "{}:{}: the snapshot changed; if that is meant, run with TOUCHPAPER_BLESS=1\n  - {old}\n  + {new}",
        path.display(),
        same + 1
    ))
}

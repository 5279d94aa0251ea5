//! What each crate must not know, as far as its dependencies and its words show.

use std::{
    fs,
    path::{Path, PathBuf},
};

fn crates_in(folder: &str) -> Vec<PathBuf> {
    let folder = Path::new("../crates").join(folder);
    if folder.join("Cargo.toml").exists() {
        return vec![folder];
    }
    fs::read_dir(folder).expect("the folder is there").flatten().map(|entry| entry.path()).collect()
}

/// The crates of ours that `folder` depends on outside its tests, without `touchpaper-`.
fn dependencies(folder: &Path) -> Vec<String> {
    let manifest = fs::read_to_string(folder.join("Cargo.toml")).expect("it is a crate");
    let own = manifest.split("\n[dependencies]").nth(1).unwrap_or_default();
    let lines = own.split("\n[").next().unwrap_or_default().lines();
    let names = lines.filter_map(|line| line.strip_prefix("touchpaper")?.split([' ', '.']).next());
    names.map(|name| name.trim_start_matches('-').to_owned()).collect()
}

/// All the code of `folder`, without comments and tests.
fn code(folder: &Path) -> String {
    let mut all = String::new();
    for path in
        fs::read_dir(folder).expect("the folder is there").flatten().map(|entry| entry.path())
    {
        if path.is_dir() {
            all += &code(&path);
        } else if !path.ends_with("tests.rs") {
            let text = fs::read_to_string(path).unwrap_or_default();
            let lines = text.lines().take_while(|line| *line != "mod tests {");
            all.extend(lines.filter(|line| !line.trim_start().starts_with("//")));
        }
    }
    all
}

#[test]
fn each_crate_depends_only_on_what_lies_below_it() {
    let sections: Vec<String> = crates_in("sections")
        .iter()
        .filter_map(|path| Some(path.file_name()?.to_str()?.to_owned()))
        .collect();
    let is_among = |name: &str, allowed: &[&str]| {
        allowed.iter().any(|allowed| match *allowed {
            "sections" => sections.iter().any(|section| section == name),
            prefix if prefix.ends_with('-') => name.starts_with(prefix),
            exact => name == exact,
        })
    };
    let layers: [(&str, &[&str]); 11] = [
        ("core", &[]),
        ("syntax", &["core"]),
        ("files", &["core"]),
        ("sections", &["core", "strings", "syntax", "sections"]),
        ("languages", &["core", "files", "syntax"]),
        ("fleet", &["core", "syntax"]),
        ("format", &["core", "files", "fleet", "strings", "syntax", "taints"]),
        (
            "formats",
            &[
                "core", "files", "fleet", "format", "format-", "lang-", "sections", "strings",
                "syntax",
            ],
        ),
        ("lsp", &[""]),
        ("webhook", &["", "core", "policy"]),
        ("cli", &["", "core", "files", "kubelet-flags", "lsp", "policy", "webhook"]),
    ];
    for (layer, allowed) in layers {
        for folder in crates_in(layer) {
            for name in dependencies(&folder) {
                assert!(is_among(&name, allowed), "{} depends on `{name}`", folder.display());
            }
        }
    }
}

#[test]
fn no_format_compiles_and_no_language_knows_of_settings() {
    let rules = [("formats", [".compile(", "Engine"]), ("languages", ["Registry", "ottlerocket"])];
    for (layer, words) in rules {
        for folder in crates_in(layer) {
            let code = code(&folder.join("src"));
            for word in words {
                assert!(!code.contains(word), "{} has `{word}`", folder.display());
            }
        }
    }
}

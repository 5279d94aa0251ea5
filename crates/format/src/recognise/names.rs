//! What a file's name says.

use touchpaper_files::path::base_name;

/// The endings that mark a template.
const TEMPLATE_ENDINGS: [&str; 10] =
    ["tpl", "tftpl", "tmpl", "template", "gotmpl", "j2", "jinja", "jinja2", "envsubst", "erb"];

/// The endings of program source, prose and binary files, which are not read whatever their name says.
#[rustfmt::skip]
const NEVER_READ: [&str; 52] = [
    "c", "cs", "go", "h", "java", "js", "jsx", "kt", "mjs", "php", "ps1", "py", "pyc", "pyi", "rb", "rs", "ts", "tsx",
    "adoc", "diff", "html", "log", "markdown", "md", "mdx", "patch", "pdf", "rst",
    "bin", "class", "db", "drawio", "gif", "ico", "img", "iso", "jar", "jpeg", "jpg", "lz4", "mp4", "ova", "png",
    "pptx", "rpm", "so", "svg", "tar", "tgz", "vmdk", "webp", "zip",
];

/// How a text is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// TOML.
    Toml,
    /// YAML or JSON.
    Yaml,
}

impl Syntax {
    /// By the ending of `name`, or the one before a template's.
    pub fn of_name(name: &str) -> Option<Self> {
        let name = match name.rsplit_once('.') {
            Some((rest, _)) if has_template_ending(name) => rest,
            _ => name,
        };
        if has_ending(name, &["toml"]) {
            Some(Self::Toml)
        } else {
            has_ending(name, &["yaml", "yml", "json"]).then_some(Self::Yaml)
        }
    }
}

/// Whether the name ends as plain YAML's does, and not as JSON's or a template's.
pub fn is_yaml(name: &str) -> bool {
    name.ends_with(".yaml") || name.ends_with(".yml")
}

pub(super) fn has_ending(name: &str, endings: &[&str]) -> bool {
    let own = name.bytes().rposition(|byte| byte == b'.').map(|dot| &name[dot + 1..]);
    own.is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// Whether the name's ending says that something fills the file in.
pub fn has_template_ending(name: &str) -> bool {
    has_ending(name, &TEMPLATE_ENDINGS)
}

/// Whether it lies where a chart keeps its templates.
pub fn is_in_templates_folder(name: &str) -> bool {
    name.split(['/', '\\']).any(|folder| folder == "templates")
}

/// The name for a node that has no other: the file's, without folder or endings.
pub fn stem(name: &str) -> &str {
    let name = [".b64", ".gz"]
        .iter()
        .fold(base_name(name), |name, ending| name.strip_suffix(ending).unwrap_or(name));
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// `name` such that `userData`, `user_data` and `user-data` are the same.
pub fn folded(name: &str) -> String {
    name.to_ascii_lowercase().replace(['-', '_'], "")
}

/// Whether the file's own name says user data or Bottlerocket.
pub fn name_shows_signs(name: &str) -> bool {
    let name = base_name(name);
    // This is asked of every file, and most need no copy to be told apart.
    let has =
        |word: &[u8]| name.as_bytes().windows(word.len()).any(|own| own.eq_ignore_ascii_case(word));
    has(b"user") && folded(name).contains("userdata")
        || has(b"rocket") && folded(name).contains("bottlerocket")
}

/// Whether a file of this name may be a manifest, user data or a template of either.
pub fn may_hold_user_data(name: &str) -> bool {
    Syntax::of_name(name).is_some()
        || has_template_ending(name)
        || name_shows_signs(name) && !has_ending(name, &NEVER_READ) && !name.ends_with(".tar.gz")
}

//! `.helmignore`, and the patterns of `.Files.Glob`.

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

/// What a chart leaves out of its templates and files.
#[derive(Default)]
pub(super) struct Ignore {
    rules: Vec<Rule>,
    patterns: GlobSet,
}

struct Rule {
    is_negated: bool,
    is_for_folders: bool,
}

/// A pattern in which `*` stays within one folder.
pub(crate) fn glob(pattern: &str) -> Option<globset::Glob> {
    const LONGEST: usize = 1024;
    let mut builder = GlobBuilder::new(pattern);
    builder
        .literal_separator(true)
        .backslash_escape(true)
        .build()
        .ok()
        .filter(|_| pattern.len() <= LONGEST)
}

impl Ignore {
    pub(super) fn parse(text: &str) -> Self {
        let (mut rules, mut patterns) = (Vec::new(), GlobSetBuilder::new());
        let lines =
            text.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
        for line in lines.chain(["templates/.?*"]) {
            let pattern = line.strip_prefix('!').unwrap_or(line);
            let rule =
                Rule { is_negated: line.starts_with('!'), is_for_folders: line.ends_with('/') };
            let pattern = pattern
                .strip_suffix('/')
                .unwrap_or(pattern)
                .replace('{', "\\{")
                .replace('}', "\\}");
            let anywhere = if pattern.contains('/') { "" } else { "**/" };
            if let Some(glob) = glob(&format!("{anywhere}{}", pattern.trim_start_matches('/'))) {
                patterns.add(glob);
                rules.push(rule);
            }
        }
        Self { rules, patterns: patterns.build().unwrap_or_default() }
    }

    /// Whether it leaves out this very file or folder. To Helm, `!x` leaves out all but `x`.
    pub(super) fn names(&self, path: &str, is_folder: bool) -> bool {
        let matching = self.patterns.matches(path);
        self.rules.iter().enumerate().any(|(index, rule)| {
            let matches =
                (is_folder || !rule.is_for_folders) && matching.binary_search(&index).is_ok();
            matches != rule.is_negated
        })
    }

    /// Whether it leaves out the file at `path`, or a folder above it.
    pub(super) fn hides(&self, path: &str) -> bool {
        self.names(path, false)
            || path.match_indices('/').any(|(slash, _)| self.names(&path[..slash], true))
    }
}

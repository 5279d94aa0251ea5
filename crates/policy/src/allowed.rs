//! The text of a policy, and which paths it lets change.

use std::collections::BTreeSet;

use crate::Error;

#[derive(Clone, Debug, Default)]
pub(crate) struct AllowedPaths {
    exact: BTreeSet<String>,
    /// The rules that end in `*`, without it: `a.b.`, or nothing for a lone `*`.
    below: BTreeSet<String>,
}

impl AllowedPaths {
    pub(crate) fn parse(file: &str, text: &str) -> Result<Self, Error> {
        let mut allowed = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            let rule = line.split_once('#').map_or(line, |(rule, _comment)| rule).trim();
            if rule.is_empty() {
                continue;
            }
            // The line is not quoted: this may be the wrong file, and one that holds secrets.
            if let Some(flaw) = flaw(rule) {
                return Err(Error::at(file, number, format_args!("this is not a path: {flaw}")));
            }
            match rule.strip_suffix('*') {
                Some(parent) => allowed.below.insert(parent.to_owned()),
                None => allowed.exact.insert(rule.to_owned()),
            };
        }
        Ok(allowed)
    }

    /// Keys may hold dots, so a rule is compared with the joined keys. A `*` still stands for whole
    /// keys only.
    pub(crate) fn allows(&self, path: &[&str]) -> bool {
        let mut joined = String::new();
        for key in path {
            if self.below.contains(&joined) {
                return true;
            }
            joined.extend([key, "."]);
        }
        joined.pop();
        self.exact.contains(&joined)
    }
}

fn flaw(rule: &str) -> Option<&'static str> {
    let is_stray = |character: char| !character.is_alphanumeric() && !"-_./*".contains(character);
    if rule.contains(['[', ']']) {
        Some("a list is one value, so name it without an index")
    } else if rule.contains(is_stray) {
        Some("write one path a line, such as `spec.replicas`, in letters, digits and `-_./`")
    } else if rule.split('.').any(str::is_empty) {
        Some("a dot needs a key on either side")
    } else if rule != "*" && rule.strip_suffix(".*").unwrap_or(rule).contains('*') {
        Some("`*` can only be the whole of the last key, as in `metadata.*`")
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use super::AllowedPaths;

    fn allows(rule: &str, path: &[&str]) -> bool {
        AllowedPaths::parse("policy", rule).unwrap().allows(path)
    }

    #[test]
    fn a_plain_rule_matches_that_path_only() {
        assert!(allows("a.b", &["a", "b"]));
        assert!(!allows("a.b", &["a"]));
        assert!(!allows("a.b", &["a", "bc"]));
        assert!(!allows("a.b", &["a", "b", "c"]));
    }

    #[test]
    fn a_wildcard_matches_what_is_deeper_only() {
        assert!(allows("a.b.*", &["a", "b", "c", "d"]));
        assert!(allows("*", &["a"]));
        assert!(!allows("a.b.*", &["a", "b"]));
        assert!(!allows("a.b.*", &["a", "bc", "d"]));
    }

    #[test]
    fn a_key_with_dots_can_be_named_but_not_split_by_a_wildcard() {
        assert!(allows("labels.example.com/wave", &["labels", "example.com/wave"]));
        assert!(!allows("labels.example.*", &["labels", "example.com/wave"]));
    }

    #[test]
    fn comments_and_windows_files_are_read() {
        assert!(allows("\u{feff}a.b # why\r\n\r\n# more\r\n  c\r\n", &["a", "b"]));
        assert!(!allows("# a", &["a"]));
    }

    #[test]
    fn a_malformed_line_is_an_error_at_its_number() {
        for rule in ["a..b", ".a", "a.", "a.*.b", "a.b*", "**", "a[0]", "a b", "spec:", "- a"] {
            let error = AllowedPaths::parse("policy", &format!("fine\n{rule}")).unwrap_err();
            assert!(error.to_string().starts_with("policy:2: this is not a path"), "{rule}");
        }
    }
}

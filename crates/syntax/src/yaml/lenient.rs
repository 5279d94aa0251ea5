//! What people type and the parser refuses, although Go's reader takes it. Helm, kubectl and the rest use that one.

use granit_parser::ErrorKind;

/// A text is read again after each respelling, so there are only this many.
pub(super) const MOST_RESPELLINGS: usize = 16;

/// `text` as the parser takes it, if Go would not give the `error` at byte `at`. Every other byte keeps its place.
pub(super) fn respell(
    text: &str,
    error: &ErrorKind,
    at: usize,
    is_in_flow: bool,
) -> Option<String> {
    let (before, rest) = text.split_at_checked(at)?;
    match error {
        // `a: "x"#comment`
        ErrorKind::CommentNotSeparated if rest.starts_with('#') => {
            let length = rest.find(['\r', '\n']).unwrap_or(rest.len());
            Some([before, &" ".repeat(length), &rest[length..]].concat())
        }
        // JSON that is indented with tabs, in the midst of YAML.
        ErrorKind::TabInBlockIndentation if is_in_flow => {
            let (before, rest) = text.split_at(before.rfind('\n')? + 1);
            let (mut respelled, mut lines) =
                (before.to_owned(), rest.split_inclusive('\n').peekable());
            while let Some(line) = lines.next_if(|line| indent_of(line).contains('\t')) {
                let width = indent_of(line).len();
                respelled.extend([&" ".repeat(width), &line[width..]]);
            }
            respelled.extend(lines);
            Some(respelled)
        }
        _ => None,
    }
}

fn indent_of(line: &str) -> &str {
    &line[..line.len() - line.trim_start_matches([' ', '\t']).len()]
}

#[cfg(test)]
mod tests {
    use touchpaper_core::{Inline, Sources};

    use crate::yaml::parse;

    fn read(text: &str) -> Option<String> {
        let sources = Sources::default();
        let stream = parse(&sources, sources.add("a.yaml", text));
        stream.faults.is_empty().then(|| Inline(&stream.documents[0]).to_string())
    }

    /// Helm 4.2.0 takes each of these as values.
    #[test]
    fn what_go_takes_means_the_same_as_its_clean_form() {
        for (typed, clean) in [
            ("a: \"x\"#é\r\nb: [1]#c\n", "a: \"x\"\nb: [1]\n"),
            ("a: {b: 1,#c\n  d: 2}\n", "a: {b: 1, d: 2}\n"),
            ("a: |#c\n  x#y\n", "a: |\n  x#y\n"),
            ("a: {\n\t\"b\": [\n\t\t1\n\t]\n}\nc: |\n  \tx\n", "a: {\"b\": [1]}\nc: |\n  \tx\n"),
        ] {
            assert_eq!(read(typed), Some(read(clean).unwrap()), "{typed}");
        }
    }

    #[test]
    fn a_tab_still_indents_no_block() {
        assert_eq!(read("a: [1]\nb:\n\tc: 1\n"), None);
        assert_eq!(read("a: [\n\t1]\nb:\n\tc: 1\n"), None);
        assert_eq!(read("b:\n  a: [\n\t1]\n\tc: 1\n"), None);
    }
}

//! Text as Markdown in which nothing is a link, a mention, an image or HTML.
//!
//! A backslash does not stop GitHub from linking an address or a `@name`. Only a code span does.

use touchpaper_core::one_line;

/// No one name or value may fill a comment.
const LONGEST: usize = 1000;

fn shortened(text: &str) -> String {
    let text = one_line(text);
    let kept = &text[..text.floor_char_boundary(LONGEST)];
    if kept.len() < text.len() { format!("{kept}…") } else { text.into_owned() }
}

/// A code span. Its fence is longer than any run of backticks inside.
pub(super) fn code(text: &str) -> String {
    let text = shortened(text);
    let longest = text.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let (fence, space) =
        ("`".repeat(longest + 1), if longest > 0 || text.is_empty() { " " } else { "" });
    format!("{fence}{space}{text}{space}{fence}")
}

/// A code span in a table.
pub(super) fn cell(text: &str) -> String {
    code(text).replace('|', "\\|")
}

/// A sentence with names between backticks. A name may hold backticks too, so any part may be a user's.
pub(super) fn prose(text: &str) -> String {
    let mut markdown = String::new();
    for (index, part) in shortened(text).split('`').enumerate() {
        let written = if index % 2 == 1 {
            code(part)
        } else {
            part.split(' ').map(word).collect::<Vec<_>>().join(" ")
        };
        // The fences of two spans that touch would be read as one.
        if markdown.ends_with('`') && written.starts_with('`') {
            markdown.push(' ');
        }
        markdown += &written;
    }
    markdown
}

fn word(text: &str) -> String {
    let inner = text.trim_start_matches('(').trim_end_matches([',', '.', ';', ':', ')']);
    let is_plain = |character: char| character.is_alphanumeric() || "'-".contains(character);
    if inner.chars().all(is_plain) {
        text.to_owned()
    } else {
        text.replacen(inner, &code(inner), 1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn our_own_sentences_stay_as_they_are() {
        let sentence = "`spec.tags` changes: the pool's nodes go (in-place, or not).";
        assert_eq!(prose(sentence), sentence);
    }

    #[test]
    fn a_backtick_in_a_name_lets_no_markup_out() {
        assert_eq!(code("a`<b>``"), "``` a`<b>`` ```");
        assert_eq!(
            prose("`a`![x](//e.example) @all www.e.example <b>`b` changes"),
            "`a` `![x](//e.example`) `@all` `www.e.example` `<b>` `b` changes"
        );
        assert_eq!(prose("`a`b` changes\n# c"), "`a`b` changes\\n# c`");
    }
}

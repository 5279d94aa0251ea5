//! URLs, as loosely as the OS takes them.

use touchpaper_core::Format;
pub use url::{Host, Url};

/// Anything that parses as a URL, as it stands or after `http://`.
pub const URL: Format = Format::new("a URL or a host name", |text| {
    is_plain_host(text) || Url::parse(text).is_ok() || Url::parse(&format!("http://{text}")).is_ok()
});

/// Recognises the usual `name.example.com…` and `word:…` without the cost of parsing.
fn is_plain_host(text: &str) -> bool {
    let (host, rest) = text
        .split_at(text.bytes().position(|byte| matches!(byte, b'/' | b':')).unwrap_or(text.len()));
    let is_label = |label: &str| {
        label.starts_with(|first: char| first.is_ascii_lowercase())
            && !label.starts_with("xn--")
            && crate::is_made_of(label, b"-")
    };
    // `https://…` may be a bad URL, but `http://https://…` is a good one.
    host.split('.').all(is_label) && (!rest.starts_with(':') || rest.starts_with("://"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcut_takes_only_what_the_parser_takes() {
        let pieces = [
            "a", "xn--a", "b-", "0x1", "9", ".", ":", "/", "://", "@", " ", "[", "%", "\\", "https",
        ];
        let mut texts = vec![String::new()];
        for _ in 0..4 {
            texts = texts
                .iter()
                .flat_map(|text| pieces.map(|piece| format!("{text}{piece}")))
                .collect();
            for text in texts.iter().filter(|text| is_plain_host(text)) {
                assert!(
                    Url::parse(text).is_ok() || Url::parse(&format!("http://{text}")).is_ok(),
                    "{text}"
                );
            }
        }
    }
}

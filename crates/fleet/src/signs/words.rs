//! Searches for single words.

use std::{collections::BTreeSet, sync::LazyLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};
use memchr::memmem::Finder;
use touchpaper_core::closest;

/// Several words, to be searched for in one pass.
pub struct Words(Option<AhoCorasick>);

impl Words {
    /// A search for any of `words`.
    pub fn new(words: impl IntoIterator<Item = String>) -> Self {
        // With no more than 64 words and these choices, it uses vector instructions and is quick to build.
        let words = BTreeSet::from_iter(words);
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostFirst).kind(Some(AhoCorasickKind::NoncontiguousNFA));
        Self(builder.build(words).ok())
    }

    /// Whether `text` has any of them. It may, if they were too many to search for.
    pub fn are_in(&self, text: &str) -> bool {
        self.0.as_ref().is_none_or(|search| search.is_match(text))
    }
}

/// Like [`str::contains`], and several times as fast on a whole file.
pub fn contains(text: &str, word: &str) -> bool {
    memchr::memmem::find(text.as_bytes(), word.as_bytes()).is_some()
}

/// The text before and after each `word`.
pub fn around<'t>(text: &'t str, word: &'t str) -> impl Iterator<Item = (&'t str, &'t str)> {
    let places = memchr::memmem::find_iter(text.as_bytes(), word);
    places.map(move |at| (&text[..at], &text[at + word.len()..]))
}

/// The text before and after each `bottlerocket`, in any of the usual capitals.
pub fn around_bottlerocket(text: &str) -> impl Iterator<Item = (&str, &str)> {
    static HALVES: LazyLock<[Finder<'_>; 2]> =
        LazyLock::new(|| ["ottle", "OTTLE"].map(Finder::new));
    HALVES.iter().flat_map(|half| half.find_iter(text.as_bytes())).filter_map(|at| {
        let (rocket, after) = text[at + "ottle".len()..].split_at_checked("rocket".len())?;
        let before = text[..at].strip_suffix(['b', 'B']).unwrap_or(&text[..at]);
        rocket.eq_ignore_ascii_case("rocket").then_some((before, after))
    })
}

/// Whether `text` names Bottlerocket.
pub fn mentions_bottlerocket(text: &str) -> bool {
    around_bottlerocket(text).next().is_some()
}

/// Whether YAML or JSON has Bottlerocket where an image is chosen, and not only in prose or in names.
pub fn may_choose_bottlerocket(text: &str) -> bool {
    around_bottlerocket(text).any(|(before, after)| {
        let starts_a_value = before.trim_end_matches([' ', '"', '\'', '\\']).ends_with(':');
        let is_whole_word = !after.starts_with(['-', ' ', '.'])
            || after.trim_start_matches(' ').starts_with(['#', '}', '\r', '\n']);
        starts_a_value && is_whole_word
            || before.ends_with("/service/")
            || after.starts_with("-aws-")
    })
}

/// Whether `word` is `bottlerocket`, but for capitals or a slip.
pub fn is_near_bottlerocket(word: &str) -> bool {
    closest(word, ["bottlerocket"]).is_some()
}

/// Whether all of `value` chooses the image, such as `Bottlerocket`, `bottlerocket@latest` or `BOTTLEROCKET_x86_64`.
pub fn is_bottlerocket_choice(value: &str) -> bool {
    value.split(['@', '_']).next().is_some_and(|word| word.eq_ignore_ascii_case("bottlerocket"))
}

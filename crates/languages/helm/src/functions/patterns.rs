//! Regular expressions, where Go's and ours are sure to agree.

use regex_automata::{meta::Regex, util::syntax};

use super::call::{Call, Function, NoValue, Outcome};
use crate::text::{Origin, Text};

pub(super) const ALL: &[Function] = &[
    ("regexMatch", 2..=2, |call| Ok(pattern(call, 1)?.is_match(call.string(1)?).into())),
    ("regexFind", 2..=2, find),
    ("regexReplaceAll", 3..=3, |call| replace(call, true)),
    ("regexReplaceAllLiteral", 3..=3, |call| replace(call, false)),
];

/// The most bytes that a compiled pattern may take. The time of a search is in proportion.
const COMPILED_BYTES: usize = 32 << 10;
const STEPS_TO_COMPILE: usize = 100;

/// The first argument as a pattern, paid for with this many passes over the second.
fn pattern(call: &Call<'_>, passes: usize) -> Outcome<Regex> {
    let (pattern, subject) = (call.string(0)?, call.string(1)?);
    // Only Go takes a vertical tab for no space.
    if reads_differently(pattern) || !subject.is_ascii() || subject.contains('\x0b') {
        return Err(NoValue::NotKnown);
    }
    let size = if pattern.contains('{') { 256 } else { pattern.len() };
    call.work.spend_on_bytes(
        (subject.len() + 16).saturating_mul(size).saturating_mul(passes) / 8,
        call.at,
    )?;
    call.work.spend(STEPS_TO_COMPILE, call.at)?;
    Regex::builder()
        .configure(Regex::config().nfa_size_limit(Some(COMPILED_BYTES)).utf8_empty(false))
        .syntax(syntax::Config::new().unicode(false).utf8(false))
        .build(pattern)
        .map_err(|_| NoValue::NotKnown)
}

fn reads_differently(pattern: &str) -> bool {
    const MARKS: [&str; 9] = ["\\<", "\\>", "\\b{", "(?x", "(?R", "{,", "&&", "--", "~~"];
    let mut classes = pattern.split(']');
    !pattern.is_ascii()
        || MARKS.iter().any(|mark| pattern.contains(mark))
        || pattern.contains('{') && pattern.contains(' ')
        || classes.any(|class| class.replace("[:", "").replace("\\[", "").matches('[').count() > 1)
}

fn find(call: &Call<'_>) -> Outcome {
    let found = pattern(call, 1)?.find(call.string(1)?).map_or(0..0, |found| found.range());
    Ok(call.text(1)?.slice(found).into())
}

fn replace(call: &Call<'_>, expands: bool) -> Outcome {
    let (text, subject, replacement) = (call.text(1)?, call.string(1)?, call.string(2)?);
    // Each search may read on to the end of the subject.
    let pattern = pattern(call, 1 + subject.len() / 1024)?;
    if expands
        && replacement.contains('$')
        && (!replacement.is_ascii() || replacement.contains("$0") || replacement.contains("${0"))
    {
        return Err(NoValue::NotKnown);
    }
    let (mut replaced, mut done) = (Text::default(), 0);
    for groups in pattern.captures_iter(subject) {
        let found = groups.get_match().ok_or(NoValue::NotKnown)?;
        call.work.spend_on_bytes(replacement.len().saturating_mul(found.len() + 1), call.at)?;
        let mut new = String::new();
        if expands {
            groups.interpolate_string_into(subject, replacement, &mut new);
        } else {
            new.push_str(replacement);
        }
        replaced.append_slice(&text, done..found.start());
        replaced.push(&new, Origin::Made(call.at));
        done = found.end();
    }
    replaced.append_slice(&text, done..subject.len());
    Ok(replaced.locked().into())
}

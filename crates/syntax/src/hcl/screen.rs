//! A pass without recursion that keeps from the parser what it would be slow on or misread.
//!
//! The parser counts levels and chains of operators itself. But when the third operand of a chain
//! holds an error, it reads that operand twice, so nested chains take exponential time. It also
//! compares each key of an object with all the others.

use std::{borrow::Cow, ops::Range};

use touchpaper_core::{Fault, Source, Sources, limits, rules};

/// The most keys in one object.
const KEYS: usize = 10_000;

#[derive(Clone, Copy)]
pub(super) enum Start {
    Code,
    Template,
}

#[derive(Clone, Copy)]
enum Mode<'t> {
    /// With the number of operators in the current chain.
    Code(usize),
    Quoted,
    /// With the closing marker, unless it is a whole file.
    Lines(Option<&'t str>),
}

struct Screen<'t> {
    patched: Cow<'t, str>,
    mode: Mode<'t>,
    /// How often the parser may read the current byte.
    readings: usize,
    /// How many keys the current level has had, unless it is the body of a file or block.
    keys: Option<usize>,
    /// Whether an attribute's `=` has come on this line of a body.
    in_value: bool,
    outer: Vec<(Mode<'t>, usize, Option<usize>)>,
}

/// Text of the same length to give the parser.
pub(super) fn screen<'s>(
    sources: &Sources,
    source: Source<'s>,
    start: Start,
) -> Result<Cow<'s, str>, Box<Fault>> {
    let text = source.text();
    let mode = match start {
        Start::Code => Mode::Code(0),
        Start::Template => Mode::Lines(None),
    };
    let mut screen = Screen {
        patched: text.into(),
        mode,
        readings: 1,
        keys: None,
        in_value: false,
        outer: Vec::new(),
    };
    if matches!(start, Start::Code) && text.starts_with('\u{feff}') {
        screen.patch(0..3, "");
    }
    let (mut at, mut allowance) = (0, 4 * text.len() + (1 << 18));
    // Where the outermost open heredoc starts, and how deep it lies.
    let mut heredoc = None;
    while let Some(rest) = text.get(at..).filter(|rest| !rest.is_empty()) {
        let length = match screen.mode {
            Mode::Code(operators) => screen.code(at, rest, operators),
            Mode::Quoted | Mode::Lines(_) => screen.template(rest),
        };
        if let Some((start, _)) = heredoc.take_if(|(_, depth)| screen.outer.len() < *depth) {
            sources.note_long_string(source.span(start..at + length));
        } else if matches!(screen.mode, Mode::Lines(Some(_))) {
            heredoc.get_or_insert((at, screen.outer.len()));
        }
        allowance = allowance.saturating_sub(length.saturating_mul(screen.readings));
        let here = source.span(at..at);
        // A string and the marker inside it are two entries, but one level.
        if allowance == 0 || screen.outer.len() > 2 * limits::DEPTH + 1 {
            return Err(crate::too_deep(here).into());
        }
        if screen.keys > Some(KEYS) {
            let message = format!("this object is past the limit of {KEYS} keys");
            let fault = Fault::new(&rules::LIMIT_EXCEEDED, here, message);
            return Err(fault.help("split it, and join the pieces with `merge`").into());
        }
        at = text.ceil_char_boundary(at + length);
    }
    Ok(screen.patched)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || matches!(character, '_' | '-')
}

fn name_length(text: &str) -> usize {
    text.find(|character| !is_in_name(character)).unwrap_or(text.len())
}

/// The length of `line` through `marker`, if that closes a heredoc there.
fn closing(line: &str, marker: &str) -> Option<usize> {
    let rest = line.trim_start_matches([' ', '\t']).strip_prefix(marker)?;
    (!rest.starts_with(is_in_name)).then_some(line.len() - rest.len())
}

impl<'t> Screen<'t> {
    /// Reads one token of an expression or body, and returns its length.
    fn code(&mut self, at: usize, rest: &'t str, operators: usize) -> usize {
        let mut chain = |operators, length| {
            self.mode = Mode::Code(operators);
            length
        };
        match rest.as_bytes() {
            [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
            [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |length| length + 4),
            [b'<', b'<', ..] => self.heredoc(at, rest),
            [b'"', ..] => self.open(Mode::Quoted, 1),
            [b'\n', ..] => {
                self.in_value &= self.keys.is_some();
                1
            }
            [b'(' | b'[' | b'{', ..] => self.open(Mode::Code(0), 1),
            [b')' | b']' | b'}', ..] => self.close(1),
            [b':', b':', ..] => 2,
            [b'=' | b'!' | b'<' | b'>', b'=', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] => {
                chain(operators + 1, 2)
            }
            [b'+' | b'-' | b'*' | b'/' | b'%' | b'<' | b'>', ..] => chain(operators + 1, 1),
            [mark @ (b',' | b'=' | b'?' | b':'), ..] => {
                self.mode = Mode::Code(0);
                self.in_value = true;
                // The colon of a conditional makes no key.
                self.keys = self.keys.map(|keys| match mark {
                    b'?' => keys.saturating_sub(1),
                    _ => keys + usize::from(*mark != b','),
                });
                1
            }
            [b'0'..=b'9', ..] => 1,
            _ => name_length(rest).max(1),
        }
    }

    fn heredoc(&mut self, at: usize, rest: &'t str) -> usize {
        let name = rest[2..].strip_prefix('-').unwrap_or(&rest[2..]);
        let (marker, after) = name.split_at(name_length(name));
        let Some(body) = after.strip_prefix('\n').or(after.strip_prefix("\r\n")) else { return 2 };
        let opening = rest.len() - body.len();
        match closing(body, marker) {
            // The parser runs past the end of a heredoc that has no lines.
            Some(length) => {
                self.patch(at..at + opening + length, "\"\"");
                opening + length
            }
            None => self.open(Mode::Lines(Some(marker)), opening),
        }
    }

    /// Reads one token of a template's text, and returns its length.
    fn template(&mut self, rest: &str) -> usize {
        match (rest.as_bytes(), self.mode) {
            ([b'$', b'$', b'{', ..] | [b'%', b'%', b'{', ..], _) => 3,
            ([b'$' | b'%', b'{', ..], _) => self.open(Mode::Code(0), 2),
            ([b'\\', ..], Mode::Quoted) => 2,
            ([b'"', ..], Mode::Quoted) => self.close(1),
            ([b'\n', ..], Mode::Lines(Some(marker))) => {
                closing(&rest[1..], marker).map_or(1, |length| self.close(1 + length))
            }
            _ => rest.find(['$', '%', '\\', '"', '\n']).unwrap_or(rest.len()).max(1),
        }
    }

    fn open(&mut self, mode: Mode<'t>, length: usize) -> usize {
        self.outer.push((self.mode, self.readings, self.keys));
        let is_block = matches!(self.mode, Mode::Code(_)) && !self.in_value && self.keys.is_none();
        self.keys = (!is_block).then_some(0);
        if let Mode::Code(2..) = std::mem::replace(&mut self.mode, mode) {
            self.readings = self.readings.saturating_mul(2);
        }
        length
    }

    fn close(&mut self, length: usize) -> usize {
        if let Some(outer) = self.outer.pop() {
            (self.mode, self.readings, self.keys) = outer;
        }
        length
    }

    fn patch(&mut self, range: Range<usize>, text: &str) {
        let padded = text.to_owned() + &" ".repeat(range.len() - text.len());
        self.patched.to_mut().replace_range(range, &padded);
    }
}

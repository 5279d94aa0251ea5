//! The lines of a log, out of whichever form it was saved in.

use std::borrow::Cow;

use touchpaper_core::{Target, decode_base64};
use touchpaper_format::recognise::readable;

const BANNER: &str = "Welcome to Bottlerocket OS ";
const BOOT_LOADER: &str = "Booting `Bottlerocket OS ";

/// What only Bottlerocket writes to a log, and the programs of its boot.
const SIGNS: [&str; 8] = [
    "Bottlerocket",
    "bottlerocket",
    "early-boot-config",
    "thar-be-settings",
    "pluto[",
    "driverdog",
    "host-ctr",
    "Kubelet",
];

pub(crate) struct Log {
    pub(crate) lines: Vec<Line>,
    pub(crate) instance: Option<String>,
    /// Whether it was a string in JSON, so that its lines are not those of the file.
    pub(crate) is_wrapped: bool,
}

pub(crate) struct Line {
    /// From 0.
    pub(crate) number: usize,
    pub(crate) text: String,
}

impl Log {
    pub(crate) fn read(bytes: &[u8]) -> Self {
        let text = readable(bytes);
        let text = text.trim_start_matches('\u{feff}');
        let json = serde_json::from_str::<serde_json::Value>(text).ok();
        let field = |name: &str| json.as_ref()?.get(name)?.as_str();
        let instance = instance_id(field("InstanceId").unwrap_or(text.trim_start()));
        // The API gives base64, which the command line decodes.
        let output = field("Output").map(|output| match decode_base64(output) {
            Some(decoded) => String::from_utf8_lossy(&decoded).into_owned(),
            None => output.to_owned(),
        });
        let lines = output.as_deref().unwrap_or(text).lines().enumerate();
        let line = |(number, text)| Line { number, text: without_escapes(text).into_owned() };
        Self {
            lines: lines.map(line).collect(),
            instance: instance.map(str::to_owned),
            is_wrapped: output.is_some(),
        }
    }

    pub(crate) fn is_of_bottlerocket(&self) -> bool {
        let has = |sign: &&str| self.lines.iter().any(|line| line.text.contains(sign));
        SIGNS.iter().any(has) || has(&"kubelet[")
    }

    /// The lines of each boot. Those before the first banner count as one.
    pub(crate) fn boots(&self) -> impl DoubleEndedIterator<Item = &[Line]> {
        self.lines.chunk_by(|_, next| !next.text.contains(BANNER))
    }

    /// Only the last boot tells how the node is now.
    pub(crate) fn last_boot(&self) -> &[Line] {
        self.boots().next_back().unwrap_or_default()
    }

    /// The release and variant of the last boot, as far as it says.
    pub(crate) fn target(&self) -> Target {
        let after = |start| self.lines.iter().rev().find_map(|line| line.after(start));
        let Some(rest) = after(BANNER).or_else(|| after(BOOT_LOADER)) else {
            return Target::default();
        };
        let release = rest.split([' ', '\'', '!']).next().and_then(|word| word.parse().ok());
        let variant = rest.split(['(', ')']).nth(1).and_then(|name| name.parse().ok());
        Target::new(release, variant)
    }
}

impl Line {
    /// What follows the first `words` in it.
    pub(crate) fn after(&self, words: &str) -> Option<&str> {
        Some(self.text.split_once(words)?.1)
    }

    /// Its `program[123]:`, and the rest.
    fn split(&self) -> Option<(&str, &str)> {
        let end = self.text.find("]:")? + "]:".len();
        let word = self.text[..end].rsplit(' ').next()?;
        let (program, process) = word.strip_suffix("]:")?.split_once('[')?;
        let is_named = (1..=64).contains(&program.len())
            && program.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_@.".contains(&byte));
        (is_named && process.parse::<u32>().is_ok()).then(|| (word, &self.text[end..]))
    }

    /// Who wrote it, which is all of it that is certain to hold no secret.
    pub(crate) fn writer(&self) -> &str {
        let state = ["[FAILED]", "[DEPEND]"].into_iter().find(|state| self.text.contains(state));
        state.or_else(|| Some(self.split()?.0)).unwrap_or_default()
    }

    /// What it says, without the time and the program.
    pub(crate) fn message(&self) -> &str {
        self.split().map_or(&*self.text, |(_, message)| message).trim()
    }

    pub(crate) fn ends_a_boot(&self) -> bool {
        let is_final_target = self.after("Reached target ").is_some_and(|target| {
            target.contains("Multi-User") || target.contains("multi-user.target")
        });
        is_final_target || self.text.contains("Started Kubelet")
    }
}

/// The ID of an instance, if `text` starts with one.
pub(crate) fn instance_id(text: &str) -> Option<&str> {
    let word = text.split(char::is_whitespace).next()?;
    let digits = word.strip_prefix("i-")?;
    let is_id = matches!(digits.len(), 8 | 17) && digits.bytes().all(|one| one.is_ascii_hexdigit());
    is_id.then_some(word)
}

/// `line` without the sequences that colour a terminal.
pub(crate) fn without_escapes(line: &str) -> Cow<'_, str> {
    let Some((first, rest)) = line.split_once("\x1b[") else { return line.into() };
    let mut plain = first.to_owned();
    for part in rest.split("\x1b[") {
        let text = part.split_once(|last: char| last.is_ascii_alphabetic());
        plain.push_str(text.map_or("", |(_, text)| text));
    }
    plain.into()
}

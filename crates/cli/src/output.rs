//! Standard output and standard error.

use std::{
    fmt::Display,
    io::{self, BufWriter, Write},
};

use anyhow::{Context, Result};
use touchpaper_core::conceal;

/// Has `write` write to standard output. A reader that has gone away is no error.
pub(crate) fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut out = BufWriter::new(io::stdout().lock());
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        other => other.context("cannot write to standard output"),
    }
}

pub(crate) fn print_json(value: &impl serde::Serialize) -> Result<()> {
    print(|out| write_json(out, value))
}

pub(crate) fn write_json(out: &mut dyn Write, value: &impl serde::Serialize) -> io::Result<()> {
    // GitHub takes `##[` anywhere in a line for a command. In JSON it can stand only in a string.
    writeln!(out, "{}", serde_json::to_string_pretty(value)?.replace("##[", "##\\u005b"))
}

/// Has `write` write to standard error. If that fails, there is nowhere left to say so.
pub(crate) fn eprint(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) {
    let mut out = BufWriter::new(io::stderr().lock());
    let _ = write(&mut out).and_then(|()| out.flush());
}

/// Writes `label: message` to standard error, as one line.
pub(crate) fn say(label: &str, message: impl Display) {
    eprint(|out| write_line(out, &format!("{label}: {}", conceal(&message.to_string()))));
}

/// Writes a line that may hold a user's text. GitHub's runner would take one for a command if it
/// started with `::` and a name, or held `##[`.
pub(crate) fn write_line(out: &mut dyn Write, line: &str) -> io::Result<()> {
    let text = line.trim_start();
    let escape = if text.starts_with("::") && !text.starts_with("::: ") { "\\" } else { "" };
    let indentation = &line[..line.len() - text.len()];
    writeln!(out, "{indentation}{escape}{}", text.replace("##[", "##\\["))
}

/// How many bytes [`write_line`] makes of `text`, of which no line starts with `::`.
pub(crate) fn written_length(text: &str) -> usize {
    text.len() + text.matches("##[").count()
}

/// `1 file`, `2 files`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

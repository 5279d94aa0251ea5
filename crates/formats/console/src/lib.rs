//! The console log or journal of a boot.
//!
//! It names the step that failed, with what that step's message reveals. It diagnoses nothing more:
//! the log seldom names a key, and a check of the user data does.
//!
//! Logs hold secrets, so no line of one becomes a source, and only names are
//! taken out of it.

mod cause;
mod log;
mod recognise;
mod refusal;
mod rules;
mod steps;
mod units;

use touchpaper_core::{Fault, Source, Target, limits};
use touchpaper_fleet::Diagnostics;
use touchpaper_format::{ByContent, Context, Description, Format};

use cause::Cause;
use log::{Line, Log};

/// The format.
pub static FORMAT: Format = Format {
    rules: rules::ALL,
    by_content: Some(ByContent { owns: recognise::is_log, describe }),
    ..Format::new("toml")
};

/// Which image booted, and where, as far as a log says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Boot {
    /// The release and variant in its banner.
    pub target: Target,
    /// The ID of the EC2 instance.
    pub instance: Option<String>,
}

impl Boot {
    /// What the file `name`, which has these `bytes`, says if it is a log.
    pub fn of_log(name: &str, bytes: &[u8]) -> Option<Self> {
        let log = recognise::is_log(name, bytes).then(|| Log::read(bytes))?;
        Some(Self { target: log.target(), instance: log.instance })
    }
}

fn describe<'s>(cx: Context<'s>, name: &str, bytes: Vec<u8>) -> Description<'s> {
    // A log that lies in a repository records the past, and reaches no node.
    if !cx.is_named(name) {
        return Description::default();
    }
    let start = cx.sources.add(name, "").span(0..0);
    if bytes.len() > limits::YAML_BYTES {
        let message = "this log is larger than the limit of 16 MiB";
        let fault = Fault::new(&touchpaper_core::rules::LIMIT_EXCEEDED, start, message);
        return fault.help("keep only the boot in question").into();
    }
    let (log, mut diagnostics) = (Log::read(&bytes), Diagnostics::default());
    if !log.is_of_bottlerocket() {
        diagnostics.unknown(start, "this log shows nothing of a boot of Bottlerocket");
        return diagnostics.into();
    }
    diagnostics.note(banner_note(name, log.target()));

    let causes = steps::causes(cx.registry, &log);
    if !causes.iter().any(Cause::is_error) {
        if log.last_boot().iter().any(Line::ends_a_boot) {
            diagnostics.note("the boot finished, which does not show that the node joined");
        } else {
            diagnostics.unknown(start, "this log shows neither a failure nor the end of the boot");
        }
    }
    let source = without_messages(cx, name, &log);
    let starts: Vec<usize> = line_starts(source.text()).collect();
    for cause in causes {
        let end = starts.get(cause.line + 1).map_or(source.text().len(), |next| next - 1);
        let span = source.span(starts[cause.line]..end);
        diagnostics.report(cause.into_fault(span));
    }
    diagnostics.into()
}

fn banner_note(name: &str, target: Target) -> String {
    match target.stated_release() {
        Some(release) if target.variant() != Target::default().variant() => {
            format!("{name} is a log of Bottlerocket {release}, variant {}", target.variant())
        }
        Some(release) => format!("{name} is a log of Bottlerocket {release}, of no stated variant"),
        None => format!("{name} has no banner, so its release and variant are not known"),
    }
}

/// A text with the lines of `log`, each cut down to who wrote it. Findings point into this.
fn without_messages<'s>(cx: Context<'s>, name: &str, log: &Log) -> Source<'s> {
    let text: String = log.lines.iter().map(|line| format!("{} …\n", line.writer())).collect();
    if log.is_wrapped {
        cx.sources.add_part(name, "its `Output`", &text)
    } else {
        cx.sources.add(name, text)
    }
}

fn line_starts(text: &str) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1))
}

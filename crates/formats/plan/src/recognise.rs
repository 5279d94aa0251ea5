//! Knows the output of `terraform show -json` by how it starts.

use memchr::memmem;
use touchpaper_format::recognise::{is_utf16, readable};

use crate::unreadable::Unreadable;

pub(crate) const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();
/// How the log of `terraform plan -json` starts, which people take for the plan.
const LOG_START: &[u8] = br#"{"@level":"#;
/// The keys that come first in a plan whose keys were sorted.
const SORTED_FIRST: [&str; 5] = ["applyable", "checks", "complete", "configuration", "errored"];
/// How much of other output may stand before a plan that is still known for one.
const LONGEST_PREAMBLE: usize = 4096;

pub(crate) fn is_plan(bytes: &[u8]) -> bool {
    if is_utf16(bytes) {
        let start = readable(&bytes[..bytes.len().min(4 * LONGEST_PREAMBLE)]);
        return starts_as_plan(start.as_bytes()) || follows_other_text(start.as_bytes());
    }
    starts_as_plan(bytes) || follows_other_text(bytes)
}

/// What shows at the start of a plan that it cannot be read.
pub(crate) fn obstacle(bytes: &[u8]) -> Option<Unreadable> {
    if is_utf16(bytes) {
        Some(Unreadable::Utf16)
    } else if content(bytes).starts_with(LOG_START) {
        Some(Unreadable::Log)
    } else {
        (!starts_as_plan(bytes)).then_some(Unreadable::AfterOtherText)
    }
}

fn content(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix(BYTE_ORDER_MARK).unwrap_or(bytes).trim_ascii_start()
}

/// Wrappers of Terraform print lines of their own before its output.
fn follows_other_text(bytes: &[u8]) -> bool {
    let start = &bytes[..bytes.len().min(LONGEST_PREAMBLE)];
    memmem::find(start, b"\n{").is_some_and(|at| starts_as_plan(&bytes[at..]))
}

fn starts_as_plan(bytes: &[u8]) -> bool {
    let has = |words: &str| memmem::find(bytes, words.as_bytes()).is_some();
    match first_key(content(bytes)) {
        None => false,
        Some("@level") => content(bytes).starts_with(LOG_START) && has(r#""type":"version""#),
        Some("format_version") => has("\"terraform_version\"") || has("\"resource_changes\""),
        Some("terraform_version") => has("\"format_version\""),
        Some("planned_values" | "resource_changes") => true,
        Some(key) => SORTED_FIRST.contains(&key) && has("\"root_module\""),
    }
}

fn first_key(json: &[u8]) -> Option<&str> {
    let rest = json.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")?;
    str::from_utf8(rest.split(|byte| *byte == b'"').next()?).ok()
}

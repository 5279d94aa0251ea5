//! Says what user data really is, when it is not Bottlerocket's TOML at all.

use touchpaper_core::{Fault, Source, Sources};

use crate::{input::unwrap_base64, rules::NOT_TOML};

const SCRIPT_HELP: &str =
    "Bottlerocket has no shell: use settings, or run it from a bootstrap container";

/// `first_fault` is the parser's first complaint, if it had any.
pub(super) fn recognise(
    sources: &Sources,
    source: Source<'_>,
    first_fault: Option<&Fault>,
) -> Option<Fault> {
    let text = source.text();
    if first_fault.is_some_and(|fault| fault.is(&touchpaper_core::rules::LIMIT_EXCEEDED)) {
        return None;
    }
    let start = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).len();
    // A module may have put a header of its own first, so the lines up to the first fault count too.
    let failed_at = first_fault.map(|fault| text.floor_char_boundary(fault.span().range().start));
    let mut offset = 0;
    let lines = text.split_inclusive('\n').map_while(|line| {
        offset += line.len();
        failed_at.filter(|at| offset - line.len() <= *at).map(|_| offset - line.trim_start().len())
    });
    let (at, (what, help)) = match whole(&text[start..]) {
        Some(found) => (start, found),
        None => {
            [start].into_iter().chain(lines).find_map(|at| Some((at, opening(&text[at..])?)))?
        }
    };
    let end = text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length);
    if what.contains("base64") || what == "JSON" {
        sources.conceal(source.span(at..text.len()));
    }
    let message = format!("this is {what}, not TOML, so no node boots with it");
    Some(Fault::new(&NOT_TOML, source.span(at..end), message).help(help))
}

type Verdict = (&'static str, &'static str);

fn opening(text: &str) -> Option<Verdict> {
    let starts = |prefix: &str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    Some(match () {
        () if starts("MIME-Version:") || starts("Content-Type:") => (
            "a MIME multipart wrapper",
            "Bottlerocket does not unpack MIME: keep only the TOML, and run any script from a bootstrap container",
        ),
        () if starts("#!") => ("a shell script", SCRIPT_HELP),
        () if starts("<powershell>") => ("a PowerShell script", SCRIPT_HELP),
        () if starts("#cloud-config") => (
            "cloud-config",
            "Bottlerocket has no cloud-init: use settings, or a bootstrap container",
        ),
        () if starts("--") && text[2..].starts_with(|first: char| first.is_ascii_lowercase()) => (
            "a list of flags for Amazon Linux's bootstrap script or its kubelet",
            "set kubelet's options as keys of [settings.kubernetes]",
        ),
        () => return None,
    })
}

fn whole(text: &str) -> Option<Verdict> {
    let is_text = |bytes: &[u8]| {
        str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0') && text.len() >= 8)
    };
    let first_line = text
        .lines()
        .find(|line| !line.starts_with('#') && !line.starts_with("---"))
        .unwrap_or_default();
    Some(match unwrap_base64(text.as_bytes()) {
        Some(bytes) if bytes.starts_with(&[0x1f, 0x8b]) || is_text(&bytes) => (
            "base64",
            "a node does not take this layer off: if the data is encoded twice, encode it once; to read what a launch template returned, pass `--decode`",
        ),
        _ if text.starts_with('{') && !text.starts_with("{{") => {
            ("JSON", "write the same keys as TOML, below `[settings]`")
        }
        _ if first_line.starts_with("apiVersion:") && text.contains("node.eks.aws/") => (
            "a NodeConfig for Amazon Linux's nodeadm",
            "set the same options as keys of [settings.kubernetes]",
        ),
        _ if first_line.starts_with("settings:") || first_line.starts_with("apiVersion:") => {
            ("YAML", "write the same keys as TOML, or name the file `*.yaml` if it is a manifest")
        }
        _ if text.contains("[plugins") && !text.contains("settings") => (
            "containerd's own configuration",
            "use [settings.container-registry] and [settings.container-runtime]",
        ),
        _ => return None,
    })
}

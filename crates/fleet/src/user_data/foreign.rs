//! Says what user data really is, when it is not Bottlerocket's TOML at all.

use touchpaper_core::{Fault, Source, Sources};

use crate::{
    decode::GZIP_MAGIC,
    rules::NOT_TOML,
    signs::{fence_left_open, is_script},
    unwrap_base64,
};

const SCRIPT_HELP: &str =
    "Bottlerocket has no shell: use settings, or run it from a bootstrap container";

/// `first_fault` is the parser's first complaint, if it had any.
pub(super) fn recognise(
    sources: &Sources,
    how_to_decode: Option<&str>,
    source: Source<'_>,
    first_fault: Option<&Fault>,
) -> Option<Fault> {
    let text = source.text();
    if first_fault.is_some_and(|fault| fault.is(&touchpaper_core::rules::LIMIT_EXCEEDED)) {
        return None;
    }
    let start = text.len() - text.trim_start_matches(['\u{feff}', ' ', '\t', '\r', '\n']).len();
    let from_start = opening(&text[start..]).or_else(|| whole(how_to_decode, &text[start..]));
    let (at, verdict) = match from_start {
        Some(verdict) => (start, verdict),
        None => openings(text, first_fault)
            .find_map(|at| Some((at, opening(&text[at..]).or_else(|| command(&text[at..]))?)))?,
    };
    let end = text[at..].find(['\r', '\n']).map_or(text.len(), |length| at + length);
    if verdict.may_hide_secrets {
        sources.conceal(source.span(at..text.len()));
    }
    let message = format!("this is {}, not TOML, so no node boots with it", verdict.what);
    Some(Fault::new(&NOT_TOML, source.span(at..end), message).help(verdict.help))
}

/// Where something that is not TOML may start. A module may have put a header of its own first, so
/// the lines up to the first fault count too, unless they lie in a string.
fn openings<'t>(
    text: &'t str,
    first_fault: Option<&Fault>,
) -> impl Iterator<Item = usize> + use<'t> {
    let failed_at = first_fault.map(|fault| fault.span().range().start);
    let (mut offset, mut is_in_string) = (0, false);
    text.split_inclusive('\n').map_while(move |line| {
        failed_at.filter(|at| offset <= *at && !is_in_string)?;
        is_in_string = fence_left_open(line, None).is_some();
        offset += line.len();
        Some(offset - line.trim_start().len())
    })
}

/// What a text really is.
struct Verdict {
    what: &'static str,
    help: String,
    /// Whether nothing shows where a secret in it would start.
    may_hide_secrets: bool,
}

impl Verdict {
    fn new(what: &'static str, help: impl Into<String>) -> Self {
        Self { what, help: help.into(), may_hide_secrets: false }
    }

    fn opaque(self) -> Self {
        Self { may_hide_secrets: true, ..self }
    }
}

fn opening(text: &str) -> Option<Verdict> {
    let starts = |prefix: &str| {
        text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
    };
    Some(match () {
        () if starts("MIME-Version:") || starts("Content-Type:") => Verdict::new(
            "a MIME multipart wrapper",
            "Bottlerocket does not unpack MIME: keep only the TOML, and run any script from a bootstrap container",
        ),
        () if is_script(text) => Verdict::new("a shell script", SCRIPT_HELP),
        () if starts("<powershell>") => Verdict::new("a PowerShell script", SCRIPT_HELP),
        () if starts("#cloud-config") => Verdict::new(
            "cloud-config",
            "Bottlerocket has no cloud-init: use settings, or a bootstrap container",
        ),
        () if starts("--") && text[2..].starts_with(|first: char| first.is_ascii_lowercase()) => {
            Verdict::new(
                "a list of flags for Amazon Linux's bootstrap script or its kubelet",
                "set kubelet's options as keys of [settings.kubernetes]",
            )
        }
        () => return None,
    })
}

/// A script that has no `#!`, by a line that starts as only a shell's does.
fn command(text: &str) -> Option<Verdict> {
    #[rustfmt::skip]
    const COMMANDS: [&str; 22] = [
        "/etc/eks/", "/usr/", "/bin/", "/opt/", "apt-get ", "aws ", "cat <<", "cat >", "chmod ", "curl ", "dnf ", "echo ",
        "export ", "if [", "mkdir ", "modprobe ", "sed ", "set -", "sudo ", "sysctl -", "systemctl ", "yum ",
    ];
    let rest = COMMANDS.iter().find_map(|command| text.strip_prefix(command))?;
    let is_assignment = rest.trim_start().starts_with(['=', '.']);
    (!is_assignment).then(|| Verdict::new("a shell script", SCRIPT_HELP).opaque())
}

fn whole(how_to_decode: Option<&str>, text: &str) -> Option<Verdict> {
    let is_text = |bytes: &[u8]| {
        str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0') && text.len() >= 8)
    };
    let first_line = text
        .lines()
        .find(|line| !line.starts_with('#') && !line.starts_with("---"))
        .unwrap_or_default();
    Some(match unwrap_base64(text.as_bytes()) {
        Some(bytes) if bytes.starts_with(&GZIP_MAGIC) || is_text(&bytes) => Verdict::new(
            "base64",
            match how_to_decode { None => "one layer was taken off and this is the second, which a node does not take off: encode it once".to_owned(), Some(switch) => format!("a node does not take this layer off: if the data is encoded twice, encode it once; to read what a launch template returned, pass {switch}"), }).opaque(),
        _ if text.starts_with('{') && !text.starts_with("{{") => {
            Verdict::new("JSON", "write the same keys as TOML, below `[settings]`").opaque()
        }
        _ if first_line.starts_with("apiVersion:") && text.contains("node.eks.aws/") => Verdict::new(
            "a NodeConfig for Amazon Linux's nodeadm",
            "set the same options as keys of [settings.kubernetes]",
        ),
        _ if first_line.starts_with("settings:") || first_line.starts_with("apiVersion:") => {
            Verdict::new("YAML", "write the same keys as TOML, or name the file `*.yaml` if it is a manifest")
        }
        _ if text.contains("[plugins") && !text.contains("settings") => Verdict::new(
            "containerd's own configuration",
            "use [settings.container-registry] and [settings.container-runtime]",
        ),
        _ => return None,
    })
}

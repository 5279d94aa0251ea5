//! A machine config's `users`, of which one key reaches the node.

use touchpaper_core::{Fault, Shown, Text, Value, decode_base64};
use touchpaper_fleet::rules::NO_EFFECT;
use touchpaper_format::manifest::{Fields, Map};

use crate::{provider::Provider, rules::REFUSES};

const KEYS: &str = "sshAuthorizedKeys";

/// The first key of the first user, cut to its type and base64.
pub(crate) fn first_key<'a>(
    fields: &mut Fields<'_>,
    provider: Provider,
    spec: Map<'a>,
) -> Option<Text<'a>> {
    let users = fields.maps(spec, "users");
    let (&user, later_users) = users.split_first()?;
    for later in later_users.iter().filter_map(|user| user.0) {
        lost(
            fields,
            later,
            "only the first of `users` reaches the node, so this one cannot log in",
        );
    }
    if provider == Provider::VSphere
        && let Some(value) = user.get("name")
        && let Some(name) = value.as_str().filter(|name| !["", "ec2-user"].contains(name))
    {
        let message =
            format!("on vSphere, EKS Anywhere refuses the user {} for Bottlerocket", Shown(name));
        fields.report(Fault::at(&REFUSES, value, message).help("write `ec2-user`"));
    }

    let (first, later_keys) = fields.list(user, KEYS).split_first()?;
    for later in later_keys {
        lost(
            fields,
            later,
            "only the first of `sshAuthorizedKeys` reaches the node, so this key cannot log in",
        );
    }
    let text = fields.as_text(KEYS, first);
    match text.known() {
        None => Some(text),
        Some("") => None,
        Some(lines) => cut(fields, first, lines).map(|key| text.derive(key)),
    }
}

fn lost(fields: &mut Fields<'_>, value: &Value<'_>, message: &str) {
    fields.report(Fault::at(&NO_EFFECT, value, message).help("keep one user, with one key"));
}

/// The first key in `lines`, which `value` holds in the format of `authorized_keys`.
fn cut(fields: &mut Fields<'_>, value: &Value<'_>, lines: &str) -> Option<String> {
    let mut keys =
        lines.lines().filter(|line| !line.trim_start().starts_with('#')).filter_map(Key::in_line);
    let Some(key) = keys.next() else {
        let message = "this is not an SSH public key, so EKS Anywhere refuses it";
        let help = "paste the whole line of a `.pub` file, such as `ssh-ed25519 AAAA…`";
        fields.report(Fault::at(&REFUSES, value, message).help(help));
        return None;
    };
    if key.has_options {
        let message = "EKS Anywhere cuts the options off this key, so the node accepts it without their limits";
        fields.report(Fault::at(&NO_EFFECT, value, message).help("remove the options"));
    }
    if keys.next().is_some() {
        lost(fields, value, "only the first key in this text reaches the node");
    }
    Some(format!("{} {}", key.algorithm, key.base64))
}

struct Key<'l> {
    algorithm: String,
    base64: &'l str,
    has_options: bool,
}

impl<'l> Key<'l> {
    fn in_line(line: &'l str) -> Option<Self> {
        line.split_whitespace().enumerate().skip(1).find_map(|(index, base64)| {
            let algorithm = algorithm_of(&decode_base64(base64)?)?;
            Some(Self { algorithm, base64, has_options: index > 1 })
        })
    }
}

/// A key is a run of strings that each follow their length, and the first names the algorithm.
fn algorithm_of(key: &[u8]) -> Option<String> {
    let (name, mut rest) = split_string(key)?;
    let name = str::from_utf8(name).ok().filter(|_| !rest.is_empty())?;
    let is_name = !name.is_empty() && touchpaper_core::is_made_of(name, b"-@.");
    // A certificate has numbers among its strings.
    while !rest.is_empty() && !name.contains("-cert-") {
        rest = split_string(rest)?.1;
    }
    is_name.then(|| name.to_owned())
}

fn split_string(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let (length, rest) = bytes.split_first_chunk()?;
    rest.split_at_checked(usize::try_from(u32::from_be_bytes(*length)).ok()?)
}

//! Formats that need no parser.

use std::net::IpAddr;

use base64::{Engine, engine::general_purpose::STANDARD};
use touchpaper_core::{Advice, Format};

/// Whether `text` holds only ASCII letters, digits and the bytes of `extra`.
#[inline]
pub fn is_made_of(text: &str, extra: &[u8]) -> bool {
    text.bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || extra.iter().any(|allowed| *allowed == byte))
}

/// The bytes of strict base64, as a node decodes it.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

/// A string without a line break of any kind.
pub const SINGLE_LINE: Format = Format::new("a string on one line", |text| {
    !text
        .contains(|character| matches!(character, '\n'..='\r' | '\u{85}' | '\u{2028}' | '\u{2029}'))
})
.pattern(r"^[^\n\r]*$")
.advise(|text| text.ends_with('\n').then(|| Advice::new("remove the line break at its end")));

/// Standard base64, padded and unbroken.
pub const BASE64: Format =
    Format::new("standard base64, padded and on one line", |text| decode_base64(text).is_some())
        .pattern("^[A-Za-z0-9+/]*={0,2}$")
        .advise(advise_base64);

pub(crate) fn advise_base64(text: &str) -> Option<Advice> {
    let unbroken: String = text.split_ascii_whitespace().collect();
    Some(Advice::new(if text.contains("-----BEGIN") {
        "this is the PEM text itself; give the base64 of the whole PEM file: `base64 -w0 FILE`"
    } else if decode_base64(&unbroken).is_some() {
        "remove the spaces and line breaks from the base64: `base64 -w0 FILE`"
    } else {
        "it must be standard base64, padded and on one line: `base64 -w0 FILE`"
    }))
}

/// The name of a container, a certificate bundle or the like.
pub const IDENTIFIER: Format = Format::new("1 to 76 ASCII letters, digits and hyphens", |name| {
    (1..=76).contains(&name.len()) && is_made_of(name, b"-")
})
.pattern("^[A-Za-z0-9-]{1,76}$");

/// An IPv4 or IPv6 address.
pub const IP: Format = Format::new("an IP address, with no port or prefix length", |text| {
    text.parse::<IpAddr>().is_ok()
})
.pattern("^[0-9A-Fa-f:.]+$")
.advise(|text| {
    text.contains(',')
        .then(|| Advice::new("give one address in each string, and several as a list"))
});

/// A host name as the OS takes it, which allows a label to end in a hyphen.
pub const HOSTNAME: Format =
    Format::new("a lower-case host name of at most 253 characters, 63 between dots", |name| {
        let is_label = |label: &str| (1..=63).contains(&label.len()) && !label.starts_with('-');
        let lower_case =
            name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-' | b'.'));
        name.len() <= 253 && lower_case && name.split('.').all(is_label)
    })
    .pattern("^[a-z0-9][a-z0-9.-]{0,252}$");

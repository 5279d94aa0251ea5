//! Takes base64 and gzip off user data, within the limits.

use std::io::{self, Read};

use flate2::bufread::GzDecoder;
use touchpaper_core::{Budget, Span, decode_base64, limits, without_byte_order_mark};

/// A node recognises gzip by these bytes too.
pub(crate) const GZIP_MAGIC: [u8; 2] = [0x1f, 0x8b];

/// Bytes, and what was taken off them.
pub struct Decoded {
    /// What is left.
    pub bytes: Vec<u8>,
    /// Whether a layer of base64 came off.
    pub was_base64: bool,
    /// Whether gzip came off.
    pub was_gzipped: bool,
    /// Whether more gzip follows. A node unpacks only the first member.
    pub has_second_member: bool,
}

/// Why gzip did not come off.
#[derive(Debug)]
pub enum Undecodable {
    /// It unpacks to more than a node takes.
    TooLarge,
    /// The budget is spent, which is reported already.
    OverBudget,
    /// It is not whole.
    Broken(io::Error),
}

/// Takes gzip off `bytes`, and first a layer of base64 if they `may_be_base64`. They stand at `span`.
///
/// # Errors
///
/// If they are gzip and cannot be unpacked.
pub fn decode(
    bytes: Vec<u8>,
    may_be_base64: bool,
    budget: &Budget,
    span: Span,
) -> Result<Decoded, Undecodable> {
    let unwrapped = if may_be_base64 { unwrap_base64(&bytes) } else { None };
    let was_base64 = unwrapped.is_some();
    let bytes = unwrapped.unwrap_or(bytes);
    if !bytes.starts_with(&GZIP_MAGIC) {
        return Ok(Decoded { bytes, was_base64, was_gzipped: false, has_second_member: false });
    }
    if budget.is_overrun() {
        return Err(Undecodable::OverBudget);
    }
    let (mut packed, mut unpacked) = (bytes.as_slice(), Vec::new());
    let outcome =
        GzDecoder::new(&mut packed).take(limits::TOML_BYTES as u64 + 1).read_to_end(&mut unpacked);
    // Unpacked text is parsed, and that makes far more of it than text which is only copied.
    if !budget.spend(unpacked.len() / 16, span) {
        return Err(Undecodable::OverBudget);
    }
    if outcome.map_err(Undecodable::Broken)? > limits::TOML_BYTES {
        return Err(Undecodable::TooLarge);
    }
    let has_second_member = packed.starts_with(&GZIP_MAGIC);
    Ok(Decoded { bytes: unpacked, was_base64, was_gzipped: true, has_second_member })
}

/// The bytes under one layer of base64, which may be wrapped, or quoted as the AWS CLI prints it.
pub fn unwrap_base64(bytes: &[u8]) -> Option<Vec<u8>> {
    let text = without_byte_order_mark(str::from_utf8(bytes).ok()?);
    let unbroken: String = text.trim().trim_matches('"').split_ascii_whitespace().collect();
    decode_base64(&unbroken).filter(|decoded| !decoded.is_empty())
}

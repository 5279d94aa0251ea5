//! The forms in which user data travels.

use std::{io::Write, str::FromStr};

use base64::{Engine, engine};
use flate2::{Compression, write::GzEncoder};

use crate::ParseError;

/// How user data is written out.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// The TOML itself.
    #[default]
    Toml,
    /// Base64 of the TOML, as a launch template takes it.
    Base64,
    /// Gzip of the TOML, which a node unpacks by itself.
    Gzip,
    /// Base64 of the gzip.
    GzipBase64,
}

impl Encoding {
    /// `toml` in this encoding.
    pub fn apply(self, toml: &str) -> Vec<u8> {
        match self {
            Self::Toml => toml.into(),
            Self::Base64 => base64(toml.as_bytes()).into(),
            Self::Gzip => gzip(toml.as_bytes()),
            Self::GzipBase64 => base64(&gzip(toml.as_bytes())).into(),
        }
    }

    /// Whether it compresses.
    pub fn is_gzip(self) -> bool {
        matches!(self, Self::Gzip | Self::GzipBase64)
    }

    /// The usual ending of a file's name, without its first dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Toml => "toml",
            Self::Base64 => "toml.b64",
            Self::Gzip => "toml.gz",
            Self::GzipBase64 => "toml.gz.b64",
        }
    }
}

impl FromStr for Encoding {
    type Err = ParseError;

    fn from_str(name: &str) -> Result<Self, ParseError> {
        match name {
            "toml" => Ok(Self::Toml),
            "base64" => Ok(Self::Base64),
            "gzip" => Ok(Self::Gzip),
            "gzip-base64" => Ok(Self::GzipBase64),
            _ => Err(ParseError::new(name, "one of toml, base64, gzip and gzip-base64")),
        }
    }
}

#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
static STANDARD: std::sync::LazyLock<engine::Simd> =
    std::sync::LazyLock::new(|| engine::Simd::standard(engine::general_purpose::PAD));
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
use engine::general_purpose::STANDARD;

/// The bytes of strict base64, as a node decodes it.
pub fn decode_base64(text: &str) -> Option<Vec<u8>> {
    STANDARD.decode(text).ok()
}

/// Standard base64: padded, on one line.
pub fn base64(bytes: &[u8]) -> String {
    STANDARD.encode(bytes)
}

/// Gzip with no name and no time in its header.
pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(bytes).and_then(|()| encoder.finish()).expect("writing to memory succeeds")
}

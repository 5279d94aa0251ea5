//! Why a request gets no review.

use std::fmt;

use hyper::StatusCode;

use crate::Error;

/// An update carries two objects, and the API server takes up to 3 MiB for each.
pub(super) const MOST_BYTES: usize = 8 << 20;

pub(super) enum Rejection {
    Malformed(Error),
    TooLarge,
    Timeout,
    Busy,
    Internal,
}

impl Rejection {
    /// The status, and the label in the metrics.
    pub(super) fn class(&self) -> (StatusCode, &'static str) {
        match self {
            Self::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Self::TooLarge => (StatusCode::PAYLOAD_TOO_LARGE, "too-large"),
            Self::Timeout => (StatusCode::REQUEST_TIMEOUT, "timeout"),
            Self::Busy => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            Self::Internal => (StatusCode::INTERNAL_SERVER_ERROR, "internal"),
        }
    }
}

impl fmt::Display for Rejection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(error) => error.fmt(f),
            Self::TooLarge => write!(f, "the body is over {} MiB", MOST_BYTES >> 20),
            Self::Timeout => f.write_str("the body took too long to arrive"),
            Self::Busy => f.write_str("too many large reviews are under way; try again"),
            Self::Internal => f.write_str("the review did not finish"),
        }
    }
}

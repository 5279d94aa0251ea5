//! What the tests and the load benchmark share.
#![allow(dead_code, unreachable_pub, clippy::unwrap_used, reason = "each test uses a part")]

pub mod client;
pub mod reviews;
pub mod running;

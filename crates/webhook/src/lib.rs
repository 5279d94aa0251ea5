//! A Kubernetes admission webhook that refuses broken Bottlerocket user data.
//!
//! A [`Webhook`] answers one AdmissionReview at a time, and a [`Server`] puts it behind HTTPS.
//! Neither has a rule of its own: findings come from the compiler and the update policy.
//!
//! ```no_run
//! use touchpaper::Compiler;
//! use touchpaper_webhook::{Server, Webhook};
//!
//! let webhook = Webhook::new(Compiler::new()).warn_only(true);
//! Server::bind(([127, 0, 0, 1], 8443).into(), "tls.crt", "tls.key", webhook)?.run()?;
//! # Ok::<(), touchpaper_webhook::Error>(())
//! ```

mod admission;
mod error;
mod server;

pub use admission::{Answer, Webhook};
pub use error::Error;
pub use server::Server;

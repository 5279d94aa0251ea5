//! kubelet's command line, in which no value can add a flag or a label.
//!
//! - [`GardenerFlags`] gives the flags that Gardener starts kubelet with.
//! - [`WorkerPools`] reads them from a Shoot manifest, for each of its pools.
//! - [`RegistrationFlags`] gives `--node-labels` and `--register-with-taints` for any node.
//!
//! ```
//! use touchpaper_kubelet_flags::GardenerFlags;
//!
//! let mut kubelet = GardenerFlags::new("1.33.4")?;
//! kubelet.label("team", "ml")?.label("node-role.kubernetes.io/worker", "")?.prefer_ipv6(true);
//!
//! assert!(kubelet.flags().contains(&"--node-labels=team=ml".to_owned()));
//! assert!(kubelet.left_out().eq(["node-role.kubernetes.io/worker"]));
//! assert!(kubelet.label("team", "ml --anonymous-auth").is_err());
//! # Ok::<(), touchpaper_kubelet_flags::Error>(())
//! ```

mod error;
mod gardener;
mod registration;
mod shoot;
mod version;

pub use error::Error;
pub use gardener::GardenerFlags;
pub use registration::RegistrationFlags;
pub use shoot::{WorkerPool, WorkerPools};
pub use touchpaper_core::Finding;
pub use touchpaper_taints::Effect;

//! The two flags with which any node registers.

use std::collections::{BTreeMap, btree_map::Entry};

use touchpaper_labels::kubelet_may_set;

use crate::{Effect, Error, error::check_pair};

/// A node's `--node-labels` and `--register-with-taints`, for a kubelet on any operating system.
///
/// ```
/// use touchpaper_kubelet_flags::{Effect, RegistrationFlags};
///
/// let mut node = RegistrationFlags::default();
/// node.label("team", "ml")?.label("tier", "")?.taint("dedicated", "gpu", Effect::NoSchedule)?;
/// assert_eq!(
///     node.flags(),
///     ["--node-labels=team=ml,tier=", "--register-with-taints=dedicated=gpu:NoSchedule"]
/// );
/// # Ok::<(), touchpaper_kubelet_flags::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct RegistrationFlags {
    labels: BTreeMap<String, String>,
    taints: BTreeMap<(String, &'static str), String>,
}

impl RegistrationFlags {
    /// Sets a label.
    ///
    /// # Errors
    ///
    /// Fails if it is not valid, or if kubelet may not give it to itself.
    pub fn label(&mut self, key: &str, value: &str) -> Result<&mut Self, Error> {
        check_pair("label", key, value)?;
        if !kubelet_may_set(key) {
            let help = "label the node after it has joined";
            return Err(Error::new(key, "is a label that kubelet may not give itself", help));
        }
        self.labels.insert(key.to_owned(), value.to_owned());
        Ok(self)
    }

    /// Adds a taint, whose value may be empty.
    ///
    /// # Errors
    ///
    /// Fails if it is not valid, or if its key already has that effect.
    pub fn taint(&mut self, key: &str, value: &str, effect: Effect) -> Result<&mut Self, Error> {
        check_pair("taint", key, value)?;
        let effect = effect.as_str();
        let Entry::Vacant(taint) = self.taints.entry((key.to_owned(), effect)) else {
            return Err(Error::new(key, format_args!("has two {effect} taints"), "keep one"));
        };
        taint.insert(value.to_owned());
        Ok(self)
    }

    /// The flags, each sorted by key. One that would be empty is left out.
    pub fn flags(&self) -> Vec<String> {
        let labels = self.labels.iter().map(|(key, value)| format!("{key}={value}"));
        let taints = self.taints.iter().map(|((key, effect), value)| match value.as_str() {
            "" => format!("{key}:{effect}"),
            _ => format!("{key}={value}:{effect}"),
        });
        flag("node-labels", labels)
            .into_iter()
            .chain(flag("register-with-taints", taints))
            .collect()
    }
}

fn flag(name: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let items: Vec<String> = items.collect();
    (!items.is_empty()).then(|| format!("--{name}={}", items.join(",")))
}

//! What an editor says of a key before it is typed into `userData`.

use touchpaper_fleet::{JudgedGroup, launch::CLUSTER_KEYS};
use touchpaper_format::options::KarpenterVersion;

use crate::{
    kubelet,
    pool::{CLASS_LABEL, LABELS},
    release::{Change, Karpenter, is_ever_kept, releases_without},
};

pub(crate) fn of_setting(
    group: &JudgedGroup,
    keys: &[&str],
    version: Option<KarpenterVersion>,
) -> Option<String> {
    let ["kubernetes", key] = *keys else { return None };
    // Without this label the user data is not Karpenter's work, or is handed on untouched.
    group.settings.find(LABELS)?.get(CLASS_LABEL)?;
    let (karpenter, change) = (Karpenter::given(version), Change::Keeps(key));
    let field =
        kubelet::FIELDS.iter().find(|(_, path)| path.strip_prefix("kubernetes.") == Some(key));
    Some(match (key, field) {
        _ if !is_ever_kept(key) => "Karpenter drops this".to_owned(),
        _ if !karpenter.has(change) || karpenter.is_assumed_to_have(change) => {
            format!("{} drops this", releases_without(change))
        }
        _ if CLUSTER_KEYS.contains(&key) => {
            "Karpenter overrides this with the cluster's own".to_owned()
        }
        ("node-taints", _) => "Karpenter overrides this: use the NodePool's `taints`".to_owned(),
        ("max-pods" | "cluster-dns-ip", Some((field, _))) => {
            format!("Karpenter overrides this: use `spec.kubelet.{field}`")
        }
        ("kube-reserved" | "system-reserved", Some((field, _))) => {
            format!("Karpenter sizes nodes without this: use `spec.kubelet.{field}`")
        }
        _ => return None,
    })
}

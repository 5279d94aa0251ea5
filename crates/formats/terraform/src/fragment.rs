//! User data that follows the header of terraform-aws-modules/eks.

use touchpaper_syntax::toml;

/// Only this one of the module's keys can sensibly have another value.
const DNS: &str = "cluster-dns-ip";

/// The keys that the module sets under its `[settings.kubernetes]` header.
pub(crate) const HEADER_KEYS: [&str; 4] =
    ["cluster-name", "api-server", "cluster-certificate", DNS];

/// Printed user data, rearranged to follow that header, unless a setting would be lost.
pub fn eks_module_fragment(printed: &str) -> Option<String> {
    let rest = toml::continuation(printed, &["settings", "kubernetes"], &HEADER_KEYS)?;
    rest.left_out.iter().all(|key| key != DNS).then_some(rest.text)
}

//! Upstream's checks of versions, replicas and etcd, which hold whatever paths are allowed.

use semver::Version;
use touchpaper_core::{Table, Value};

use super::{CLUSTER, Webhook};
use crate::{Refusal, comparison::Comparison, verdict::Cause};

const EXTERNAL_ETCD: &str = "etcd.external";
const LOCAL_ETCD: &str = "etcd.local";

/// The first patch of each minor release that pulls from `registry.k8s.io`.
const NEW_REGISTRY_SINCE: [(u64, u64); 3] = [(22, 17), (23, 15), (24, 9)];

/// The refusals for a comparison that has been normalised.
pub(crate) fn check(comparison: &Comparison<'_>, webhook: Webhook) -> Vec<Refusal> {
    let mut checks = Checks { comparison, webhook, refusals: Vec::new() };
    checks.version();
    checks.replicas();
    checks.etcd();
    checks.image_tags();
    checks.refusals
}

struct Checks<'c, 'f> {
    comparison: &'c Comparison<'f>,
    webhook: Webhook,
    refusals: Vec<Refusal>,
}

impl Checks<'_, '_> {
    fn version(&mut self) {
        let version = |fields: &Table<'_>| {
            Version::parse(fields.find("spec.version")?.as_str()?.strip_prefix('v')?).ok()
        };
        let (old, new) = match (version(&self.comparison.old), version(&self.comparison.new)) {
            (Some(old), Some(new)) => (old, new),
            (_, None) => {
                let message = "must be a semantic version, such as v1.33.1";
                return self.refuse(Cause::Invalid, "version", message);
            }
            (None, _) => {
                let message = "cannot be updated, because the old one is not a semantic version";
                return self.refuse(Cause::Invalid, "version", message);
            }
        };
        if (new.major, new.minor) >= (old.major, old.minor.saturating_add(2)) {
            let message = format!("cannot skip a minor version, as v{old} to v{new} does");
            self.refuse(Cause::Forbidden, "version", &message);
        }
        let release = |version: &Version| (version.major, version.minor, version.patch);
        if self.webhook == Webhook::Of2023 && release(&old) != release(&new) {
            self.release_refused_in_2023(release(&new));
        }
    }

    fn release_refused_in_2023(&mut self, (major, minor, patch): (u64, u64, u64)) {
        if (major, minor, patch) == (1, 19, 0) {
            self.refuse(Cause::Forbidden, "version", "cannot become v1.19.0; take a later patch");
        }
        let is_earlier = |&(of, first): &(u64, u64)| (major, minor) == (1, of) && patch < first;
        if let Some((_, first)) = NEW_REGISTRY_SINCE.into_iter().find(is_earlier)
            && configured(&self.comparison.new, "imageRepository").is_none()
        {
            let message =
                format!("would pull from the old image registry; take v1.{minor}.{first} or later");
            self.refuse(Cause::Forbidden, "version", &message);
        }
    }

    fn replicas(&mut self) {
        let new = &self.comparison.new;
        let replicas = new.find("spec.replicas").and_then(Value::as_integer);
        let (cause, message) = match replicas.and_then(|count| i32::try_from(count).ok()) {
            None => (Cause::Invalid, "must be a 32-bit integer"),
            Some(..=0) => (Cause::Forbidden, "cannot be less than 1"),
            Some(count) if count % 2 == 0 && configured(new, EXTERNAL_ETCD).is_none() => {
                (Cause::Forbidden, "cannot be even unless etcd is external")
            }
            Some(_) => return,
        };
        self.refuse(cause, "replicas", message);
    }

    fn etcd(&mut self) {
        let Comparison { old, new, .. } = self.comparison;
        let had = |path| configured(old, path).is_some();
        let has = |path| configured(new, path).is_some();
        if has(LOCAL_ETCD) && has(EXTERNAL_ETCD) {
            self.forbid_configured(LOCAL_ETCD, "cannot be set beside external etcd");
        }
        let switches = match self.webhook {
            Webhook::Of2026 => vec![(EXTERNAL_ETCD, had(EXTERNAL_ETCD) != has(EXTERNAL_ETCD))],
            // It did not yet take the absence of both for local etcd.
            Webhook::Of2023 => vec![
                (EXTERNAL_ETCD, had(LOCAL_ETCD) && has(EXTERNAL_ETCD)),
                (LOCAL_ETCD, had(EXTERNAL_ETCD) && has(LOCAL_ETCD)),
            ],
        };
        for (path, _) in switches.into_iter().filter(|(_, switched)| *switched) {
            self.forbid_configured(path, "cannot switch between external and local etcd");
        }
    }

    fn image_tags(&mut self) {
        let is_tag_byte = |byte: u8| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte);
        for path in ["dns.imageTag", "etcd.local.imageTag"] {
            let tag = configured(&self.comparison.new, path).and_then(Value::as_str);
            if tag.is_some_and(|tag| !tag.bytes().all(is_tag_byte)) {
                self.forbid_configured(path, "can hold only letters, digits and `-_.`");
            }
        }
    }

    fn forbid_configured(&mut self, path: &str, message: &str) {
        self.refuse(Cause::Forbidden, &format!("{CLUSTER}.{path}"), message);
    }

    fn refuse(&mut self, cause: Cause, path_in_spec: &str, message: &str) {
        let path: Vec<&str> = std::iter::once("spec").chain(path_in_spec.split('.')).collect();
        self.refusals.push(self.comparison.refusal(cause, &path, message));
    }
}

/// The value at `path` in the cluster configuration.
fn configured<'t, 's>(fields: &'t Table<'s>, path: &str) -> Option<&'t Value<'s>> {
    fields.get("spec")?.find(CLUSTER)?.find(path)
}

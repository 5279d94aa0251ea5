//! A policy, and the way from two manifests to its verdict.

use touchpaper_core::Sources;

use crate::{
    Error, Manifest, Refusal, Verdict,
    allowed::AllowedPaths,
    comparison::Comparison,
    control_plane::{self, Webhook},
    manifest::File,
    update::{self, Update},
};

const BUILT_IN: [(&str, Webhook, &str); 2] = [
    (Policy::DEFAULT, Webhook::Of2026, include_str!("../policies/eks-anywhere-2026.txt")),
    ("eks-anywhere-2023", Webhook::Of2023, include_str!("../policies/eks-anywhere-2023.txt")),
];

/// The paths of an object that an update may change.
#[derive(Clone, Debug)]
pub struct Policy {
    name: String,
    allowed: AllowedPaths,
    /// The upstream webhook that a built-in policy stands for.
    webhook: Option<Webhook>,
}

impl Policy {
    /// The name of the built-in policy for today's EKS Anywhere.
    pub const DEFAULT: &'static str = "eks-anywhere-2026";

    /// The names of the built-in policies.
    pub fn built_in_names() -> impl Iterator<Item = &'static str> {
        BUILT_IN.into_iter().map(|(name, ..)| name)
    }

    /// The built-in policy of that name. It judges KubeadmControlPlane objects only.
    pub fn built_in(name: &str) -> Option<Self> {
        let (name, webhook, text) = BUILT_IN.into_iter().find(|(known, ..)| *known == name)?;
        Some(Self { webhook: Some(webhook), ..Self::parse(name, text).ok()? })
    }

    /// A policy for objects of every kind: one allowed path a line, with `#` comments.
    ///
    /// `a.b` allows exactly that path, and `a.b.*` everything below it.
    ///
    /// # Errors
    ///
    /// Fails at the first line that is not a path.
    pub fn parse(name: &str, text: &str) -> Result<Self, Error> {
        Ok(Self { name: name.to_owned(), allowed: AllowedPaths::parse(name, text)?, webhook: None })
    }

    /// The name that it was made with.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether it judges objects of this kind. Others are passed over.
    pub fn judges(&self, kind: &str) -> bool {
        self.webhook.is_none() || kind == control_plane::KIND
    }

    /// Judges each object of `new` as an update of its namesake in `old`.
    ///
    /// # Errors
    ///
    /// Fails if a manifest cannot be read or has nothing to judge, or if an object of `new` has
    /// no single counterpart in `old`.
    pub fn check(&self, old: Manifest<'_>, new: Manifest<'_>) -> Result<Verdict, Error> {
        let sources = Sources::default();
        let (old_file, new_file) = (File::read(&sources, old)?, File::read(&sources, new)?);
        let judged = |kind: &str| self.judges(kind);
        let (old, new) = (old_file.objects(judged)?, new_file.objects(judged)?);
        if new.is_empty() {
            let wanted = self.webhook.map_or("Kubernetes object", |_| control_plane::KIND);
            let (file, policy) = (new_file.name(), &self.name);
            return Err(Error::new(format_args!("{file} has no {wanted} for {policy} to judge")));
        }
        let mut refusals = Vec::new();
        for update in update::pair(&old_file, &old, &new)? {
            refusals.extend(self.refusals(update)?);
        }
        Ok(Verdict::new(new.len(), refusals))
    }

    fn refusals(&self, update: Update<'_>) -> Result<Vec<Refusal>, Error> {
        let mut comparison = Comparison::new(update);
        let mut refusals = Vec::new();
        if update.new.kind == control_plane::KIND {
            control_plane::normalise(&mut comparison, update, self.webhook)?;
            refusals = control_plane::check(&comparison, self.webhook.unwrap_or(Webhook::Of2026));
        } else if update.old.version != update.new.version {
            let (old, new) = (update.old.version, update.new.version);
            return Err(update.new.error(format_args!(
                "goes from API version `{old}` to `{new}`; get the old object as `{new}`"
            )));
        }
        refusals.extend(comparison.frozen_changes(&self.allowed));
        Ok(refusals)
    }
}

//! A policy, and the way from two manifests to its verdict.

use touchpaper_core::Sources;

use crate::{
    Error, Manifest, Refusal, Verdict,
    allowed::AllowedPaths,
    cluster_spec,
    comparison::Comparison,
    control_plane::{self, Webhook},
    manifest::File,
    object::Object,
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

    /// The built-in policy of that name. It judges KubeadmControlPlane objects. The default one also
    /// judges those of EKS Anywhere's cluster specs that have frozen fields.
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
        self.webhook.is_none()
            || kind == control_plane::KIND
            || self.knows_cluster_specs() && cluster_spec::has_rules_for(kind)
    }

    fn knows_cluster_specs(&self) -> bool {
        self.webhook == Some(Webhook::Of2026)
    }

    fn judges_object(&self, object: &Object<'_>) -> bool {
        if self.knows_cluster_specs() && object.kind != control_plane::KIND {
            cluster_spec::is_judged(object)
        } else {
            self.judges(object.kind)
        }
    }

    /// Judges each object of `new` as an update of its namesake in `old`.
    ///
    /// # Errors
    ///
    /// Fails if a manifest cannot be read or has nothing to judge, or if an object of `new` has
    /// no single counterpart in `old`. A machine or datacenter config may be new.
    pub fn check(&self, old: Manifest<'_>, new: Manifest<'_>) -> Result<Verdict, Error> {
        let sources = Sources::default();
        let (old_file, new_file) = (File::read(&sources, old)?, File::read(&sources, new)?);
        let judged = |object: &Object<'_>| self.judges_object(object);
        let (old, new) = (Object::all_in(&old_file, judged)?, Object::all_in(&new_file, judged)?);
        if new.is_empty() {
            let wanted = match self.webhook {
                Some(Webhook::Of2026) => "KubeadmControlPlane or cluster spec",
                Some(Webhook::Of2023) => control_plane::KIND,
                None => "Kubernetes object",
            };
            let (file, policy) = (new_file.name(), &self.name);
            return Err(Error::new(format_args!("{file} has no {wanted} for {policy} to judge")));
        }
        let may_be_new =
            |object: &Object<'_>| self.knows_cluster_specs() && cluster_spec::may_be_new(object);
        let updates = update::pair(&old_file, &old, &new, may_be_new)?;
        let mut refusals = Vec::new();
        for &update in &updates {
            refusals.extend(self.refusals(update)?);
        }
        Ok(Verdict::new(updates.len(), refusals))
    }

    fn refusals(&self, update: Update<'_>) -> Result<Vec<Refusal>, Error> {
        if self.knows_cluster_specs() && cluster_spec::is_judged(&update.new) {
            return Ok(cluster_spec::refusals(update));
        }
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

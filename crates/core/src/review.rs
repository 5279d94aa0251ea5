//! What a section sees when it checks its rules.

use std::sync::OnceLock;

use crate::{
    Effective, Entry, Fault, Image, Registry, Release, Severity, Table, Target, Text, Value,
    Variants,
};

/// What an input knows of a node besides its settings and its target.
#[derive(Debug, Default)]
pub struct Surroundings<'a> {
    /// The AWS region that it is launched in.
    pub region: Option<Text<'a>>,
    /// Whether the program that delivers the settings is known, and adds no more than the
    /// cluster's details and what it decides at launch.
    pub has_known_maker: bool,
    /// The instance types that the group names.
    pub instance_types: Vec<Text<'a>>,
    /// Whether the launcher writes `max-pods` if the settings have none, as EKS and Karpenter do.
    pub launcher_sets_max_pods: bool,
}

/// One node's settings, after the model has been applied, and a place to report faults.
///
/// Aliases have their real names and values have their printed form. Paths leave out `settings.`.
#[derive(Debug)]
pub struct Review<'r> {
    pub(crate) registry: &'r Registry,
    pub(crate) settings: &'r Table<'r>,
    pub(crate) target: Target,
    pub(crate) variants: Variants,
    pub(crate) surroundings: &'r Surroundings<'r>,
    pub(crate) faults: &'r mut Vec<Fault>,
    /// Listed when a rule first asks.
    pub(crate) images: OnceLock<Vec<Image>>,
}

impl<'r> Review<'r> {
    /// The value at a dotted path.
    pub fn get(&self, path: &str) -> Option<&'r Value<'r>> {
        self.settings.find(path)
    }

    /// The entry at a dotted path.
    pub fn entry(&self, path: &str) -> Option<&'r Entry<'r>> {
        self.settings.find_entry(path)
    }

    /// The entries of the table at a dotted path, if there is one.
    pub fn entries(&self, path: &str) -> std::slice::Iter<'r, Entry<'r>> {
        self.get(path).map(Value::entries).unwrap_or_default()
    }

    /// The items of the list at a dotted path, if there is one.
    pub fn items(&self, path: &str) -> &'r [Value<'r>] {
        self.get(path).map(Value::items).unwrap_or_default()
    }

    /// Whether a dotted path is certainly unset: nothing on the way is misspelt or a placeholder.
    pub fn lacks(&self, path: &str) -> bool {
        let mut table = self.settings;
        for key in path.split('.') {
            match table.get(key).map(Value::as_table) {
                Some(Some(inner)) => table = inner,
                Some(None) => return false,
                None => return table.iter().all(|entry| entry.name().is_some()),
            }
        }
        table.iter().all(|entry| entry.value().is_hollow())
    }

    /// Whether the program that delivers these settings is known. If not, they may be a fragment
    /// that something else completes.
    pub fn has_known_maker(&self) -> bool {
        self.surroundings.has_known_maker
    }

    /// The AWS region that the input launches the node in, if it says.
    pub fn launch_region(&self) -> Option<&'r Text<'r>> {
        self.surroundings.region.as_ref()
    }

    /// The instance types that the input launches the node on, if it says.
    pub fn instance_types(&self) -> &'r [Text<'r>] {
        &self.surroundings.instance_types
    }

    /// Whether the launcher writes `max-pods` if the settings have none.
    pub fn launcher_sets_max_pods(&self) -> bool {
        self.surroundings.launcher_sets_max_pods
    }

    /// The settings together with the defaults beneath them.
    pub fn effective(&self) -> Effective<'r> {
        Effective::new(self.registry, self.settings, self.target)
    }

    /// Whether `holds` is true of every image that the node may boot.
    pub fn on_every_image(&self, holds: impl Fn(Image) -> bool) -> bool {
        self.images().all(holds)
    }

    /// Whether `holds` is true of any image that the node may boot.
    pub fn on_some_image(&self, holds: impl Fn(Image) -> bool) -> bool {
        self.images().any(holds)
    }

    fn images(&self) -> impl Iterator<Item = Image> {
        self.images.get_or_init(|| self.target.images(self.variants)).iter().copied()
    }

    /// The OS release.
    pub fn release(&self) -> Release {
        self.target.release()
    }

    /// The `N` of Kubernetes `1.N`, if known.
    pub fn kubernetes_minor(&self) -> Option<u16> {
        self.target.kubernetes_minor()
    }

    /// The variant families that the node may be, judging by its target and its settings.
    pub fn variants(&self) -> Variants {
        self.variants
    }

    /// Reports a fault.
    pub fn report(&mut self, fault: Fault) {
        self.faults.push(fault);
    }

    /// Reports each of `faults`, which may be an `Option`.
    pub fn report_all(&mut self, faults: impl IntoIterator<Item = Fault>) {
        self.faults.extend(faults);
    }

    /// Reports a fault that only `affected` images have: as a warning, if the node may boot another.
    pub fn report_where(&mut self, affected: impl Fn(Image) -> bool, fault: Fault) {
        if self.on_every_image(&affected) {
            self.report(fault);
        } else if self.on_some_image(&affected) {
            self.report(fault.severity(Severity::Warning));
        }
    }

    /// Reports a fault that only `affected` variants have: as a warning, if the node may be another.
    pub fn report_on(&mut self, affected: Variants, fault: Fault) {
        if self.variants.within(affected) {
            self.report(fault);
        } else if self.variants.overlaps(affected) {
            self.report(fault.severity(Severity::Warning));
        }
    }
}

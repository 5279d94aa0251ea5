//! What a section sees when it checks its rules.

use crate::{Entry, Fault, Release, Severity, Table, Target, Value, Variants};

/// One node's settings, after the model has been applied, and a place to report faults.
///
/// Aliases have their real names and values have their printed form. Paths leave out `settings.`.
#[derive(Debug)]
pub struct Review<'r> {
    pub(crate) settings: &'r Table<'r>,
    pub(crate) target: Target,
    pub(crate) variants: Variants,
    pub(crate) faults: &'r mut Vec<Fault>,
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

    /// Reports a fault that only `affected` variants have: as a warning, if the node may be another.
    pub fn report_on(&mut self, affected: Variants, fault: Fault) {
        if self.variants.within(affected) {
            self.report(fault);
        } else if self.variants.overlaps(affected) {
            self.report(fault.severity(Severity::Warning));
        }
    }
}

//! Holds a settings tree to the model, as a node does before it stores anything.

mod keys;
mod retype;
mod secrecy;
mod split;
mod trail;
mod values;

use split::is_split_key;
use trail::Trail;

use crate::{
    Data, Entry, Fault, Registry, Release, Setting, Sources, Span, Table, Target, Unknown, Value,
    Variants, limits, model::Branch, rules,
};

pub(crate) struct Conformer<'c> {
    registry: &'c Registry,
    sources: &'c Sources,
    target: Target,
    release: Release,
    /// Whether the node gets our spelling of each value, and not the user's.
    reprinted: bool,
    /// The families that take every key seen so far.
    pub(crate) variants: Variants,
    /// For each family that `variants` has lost, the key that ruled it out.
    ruled_out: Vec<(Variants, String)>,
    pub(crate) faults: Vec<Fault>,
    pub(crate) unchecked: Vec<Unknown>,
}

impl<'c> Conformer<'c> {
    pub(crate) fn new(
        registry: &'c Registry,
        sources: &'c Sources,
        target: Target,
        reprinted: bool,
    ) -> Self {
        Self {
            registry,
            sources,
            target,
            release: target.release(),
            reprinted,
            variants: target.variants(),
            ruled_out: Vec::new(),
            faults: Vec::new(),
            unchecked: Vec::new(),
        }
    }

    /// Checks `settings`, types its unquoted scalars and gives each value its printed spelling.
    pub(crate) fn conform(&mut self, settings: &mut Table<'_>) {
        self.table(&self.registry.root, settings, &Trail::ROOT);
        let last = self.faults.last().filter(|_| self.is_overwhelmed());
        self.faults.extend(last.map(|fault| limits::too_many_findings(fault.span)));
    }

    fn blank(&mut self, span: Span) {
        self.unchecked.push(Unknown::placeholder(span));
    }

    /// A list can hold a fault in every other byte, so its check stops at the limit.
    fn is_overwhelmed(&self) -> bool {
        self.faults.len() > limits::FINDINGS
    }

    fn table(&mut self, branch: &'c Branch, table: &mut Table<'_>, trail: &Trail<'_>) {
        if branch.has_aliases {
            self.resolve_aliases(branch, table, trail);
        }
        let earlier_faults = self.faults.len();
        for entry in table.iter_mut() {
            self.entry(branch, entry, trail);
        }
        self.withdraw_clashing_suggestions(table, earlier_faults);
        for field in &branch.required {
            if table.get(field).is_none() && !self.may_stand_in(branch, table, earlier_faults) {
                let message =
                    format!("`{trail}` lacks `{field}`, so the node refuses all of its settings");
                let setting = branch.child(field).and_then(|child| self.registry.setting_of(child));
                let help = match setting {
                    // The number of an example may not suit the others in its table.
                    Some(number) if number.kind.admits(&1.into(), self.release) => {
                        format!(
                            "add `{field}`, which must be {}",
                            number.kind.describe(self.release)
                        )
                    }
                    _ => format!("add `{field} = {}`", setting.map_or("…", Setting::example)),
                };
                let fault = Fault::new(&rules::MISSING_SETTING, trail.span(), message);
                self.faults.push(fault.key(format!("{trail}.{field}")).help(help).if_complete());
            }
        }
    }

    /// Respelling a key as one that `table` has already would set that one twice.
    fn withdraw_clashing_suggestions(&mut self, table: &Table<'_>, earlier_faults: usize) {
        for fault in &mut self.faults[earlier_faults..] {
            let Some((written, meant)) = fault.suggested() else { continue };
            let is_its_key = table.entry(written).is_some_and(|own| own.key.span == fault.span);
            if is_its_key && table.get(meant).is_some() {
                let help = format!("remove it; `{meant}` is set already");
                *fault = fault.clone().without_suggestion().help(help);
            }
        }
    }

    /// Whether a key of `table` may be meant as a missing field: a blank, or a key that is an error
    /// already. One that the node drops, or that is only warned of, is no excuse.
    fn may_stand_in(&self, branch: &Branch, table: &Table<'_>, earlier_faults: usize) -> bool {
        let is_refused =
            !branch.tolerant && self.faults[earlier_faults..].iter().any(Fault::is_error);
        table.iter().any(|entry| {
            entry.key.partial
                || entry.key.as_str().contains(crate::HOLE)
                || is_refused && entry.refused
        })
    }

    fn entry(&mut self, table: &'c Branch, entry: &mut Entry<'_>, outer: &Trail<'_>) {
        let Entry { key, value, refused } = entry;
        let fixed = table.child(key.as_str());
        let trail = outer.key(key, fixed.and_then(|child| child.stored_as));
        let branch = match (fixed, table.chosen.as_deref()) {
            (Some(branch), _) if branch.absent.is_none() || branch.is_declared() => branch,
            (None, Some((format, branch))) => {
                if key.partial {
                    self.blank(key.span);
                } else if branch.setting.is_none() || !is_split_key(value) {
                    *refused = !self.chosen_key(format, value, &trail);
                }
                branch
            }
            _ => {
                self.undeclared(table, fixed.unwrap_or(table).absent, value, &trail);
                (*refused, value.refused) = (true, true);
                return;
            }
        };
        // Where the shape is right, each key inside is judged by its own declaration.
        let has_its_shape = match value.data {
            Data::Table(_) => branch.setting.is_none(),
            Data::List(_) => branch.item.is_some(),
            _ => false,
        };
        let is_available = self.is_available(branch, &trail);
        if branch.holds_secret && !(has_its_shape && is_available) {
            self.sources.conceal_value(key.span, value);
        }
        if !is_available {
            self.settle(value, &trail);
            value.refused = true;
            return;
        }
        match (branch.setting, &mut value.data) {
            (Some((_, setting)), _) => {
                self.setting(setting, branch, value, &trail, fixed.is_none())
            }
            (None, Data::Table(inner)) => self.table(branch, inner, &trail),
            (None, Data::Null) => value.data = Data::Table(Table::default()),
            (None, Data::Unknown) => self.blank(value.span),
            (None, _) => self.not_a_table(value, &trail),
        }
    }

    fn setting(
        &mut self,
        setting: &'c Setting,
        branch: &'c Branch,
        value: &mut Value<'_>,
        trail: &Trail<'_>,
        chosen: bool,
    ) {
        for item in setting.secret_items_of(value) {
            self.sources.conceal_value(Span::NONE, item);
        }
        let faults = self.faults.len();
        let place = values::Place { setting, branch, chosen };
        if !(chosen && self.split_key(value, trail)) {
            self.value(&place, &setting.kind, value, trail);
        }
        if self.faults.len() > faults {
            self.settle_quietly(value);
            return;
        }
        self.check_length(trail);
        if let Some(respell) = setting.respell {
            respell(value);
            // An old release may take only the spelling that is not printed.
            if self.reprinted && setting.kind.first_release_for(value, self.release).is_some() {
                self.value(&place, &setting.kind, value, trail);
            }
        }
        self.check_effect(setting, value, trail);
    }

    fn resolve_aliases(&mut self, branch: &Branch, table: &mut Table<'_>, trail: &Trail<'_>) {
        for (name, child) in &branch.fixed {
            let alias = child.alias.filter(|_| self.release >= child.alias_since);
            let Some(mut entry) = alias.and_then(|alias| table.remove(alias)) else {
                continue;
            };
            let (alias, span) =
                (std::mem::replace(&mut entry.key.text, (*name).into()), entry.key.span);
            if let Some(real) = table.insert(entry) {
                let message = format!(
                    "`{alias}` is another name for `{name}`, and a node refuses both at once"
                );
                let fault =
                    Fault::new(&rules::SET_TWICE, span, message).key(format!("{trail}.{alias}"));
                let help = format!("move everything under `{name}`");
                self.faults.push(fault.related(real.key.span, "the other is").help(help));
            }
        }
    }

    /// Gates by release and variant, and narrows the variants that the node can be.
    fn is_available(&mut self, branch: &Branch, trail: &Trail<'_>) -> bool {
        let available = branch.available(self.release);
        if self.variants.within(available) {
            return true;
        }
        if self.variants.overlaps(available) {
            self.ruled_out.push((self.variants.except(available), trail.to_string()));
            self.variants = self.variants & available;
            return true;
        }
        if let Some((lost, end)) = branch.removed
            && self.release >= end
            && self.variants.overlaps(lost)
        {
            let message =
                format!("Bottlerocket {end} removed `{trail}` from {lost}, so the node refuses it");
            let help = format!("it remains on {available}");
            self.faults.push(trail.fault(&rules::WRONG_VARIANT, message).help(help));
            return false;
        }
        let rival = self.ruled_out.iter().find(|(lost, _)| lost.overlaps(available));
        let (rule, message, help) = match (branch.first_release(self.variants), rival) {
            (Some(first), _) => (
                &rules::SETTING_TOO_NEW,
                format!(
                    "`{trail}` arrived in Bottlerocket {first}, so {} refuses it",
                    self.release
                ),
                format!("use release {first} or later, or remove it"),
            ),
            (None, Some((_, rival))) => (
                &rules::WRONG_VARIANT,
                format!("no variant has both `{trail}` and `{rival}`"),
                format!("`{trail}` exists on {}", branch.variants),
            ),
            (None, None) => (
                &rules::WRONG_VARIANT,
                format!(
                    "`{trail}` does not exist on {}, so the node refuses it",
                    self.target.variants()
                ),
                format!("it exists on {}", branch.variants),
            ),
        };
        self.faults.push(trail.fault(rule, message).help(help));
        false
    }

    fn check_effect(&mut self, setting: &Setting, value: &Value<'_>, trail: &Trail<'_>) {
        if let Some(retired) = setting.retired.filter(|retired| self.release >= *retired) {
            let message = format!("`{trail}` has had no effect since Bottlerocket {retired}");
            self.faults.push(trail.fault(&rules::RETIRED_SETTING, message).help("remove it"));
        }
        if let (Some(needed), Some(minor)) = (setting.kubernetes, self.target.kubernetes_minor())
            && minor < needed
        {
            let message =
                format!("`{trail}` needs Kubernetes 1.{needed}, and has no effect on 1.{minor}");
            let fault = trail.fault(&rules::NEEDS_NEWER_KUBERNETES, message);
            self.faults.push(fault.help("remove it, or use a newer variant"));
        } else if let Some(no_effect) = setting.no_effect
            && no_effect.is_certain(value, self.target, self.variants)
        {
            let message = format!("`{trail}` has no effect {}", no_effect.when);
            self.faults
                .push(trail.fault(&rules::INEFFECTIVE_SETTING, message).help(no_effect.help));
        }
    }

    fn not_a_table(&mut self, value: &mut Value<'_>, trail: &Trail<'_>) {
        let message = format!(
            "`{trail}` must be a table, not {}, or the node refuses all of its settings",
            value.data.type_name()
        );
        let help = format!("write its keys under [{trail}], with single brackets");
        self.faults.push(trail.fault(&rules::WRONG_TYPE, message).help(help));
        value.refused = true;
    }
}

//! Every value that a node will have: its settings, laid over the defaults of its image.

mod changes;

use std::collections::BTreeMap;

pub use changes::DefaultChange;

use crate::{
    Data, Image, Inline, InstanceType, Registry, Release, Setting, Span, Table, Target, Variants,
    conceal,
    defaults::{Basis, Outcome, Provenance},
    model::{Branch, Step},
    report::has_userinfo,
    shown_path,
};

/// The settings of one node together with its defaults. Values are worked out when asked for.
#[derive(Clone, Debug)]
pub struct Effective<'e> {
    registry: &'e Registry,
    settings: &'e Table<'e>,
    release: Release,
    /// Each image that the node may boot. A default is known only if they agree on it.
    images: Vec<Image>,
    instance_type: Option<InstanceType>,
}

/// The value that a node has for one setting.
#[derive(Clone, Debug)]
pub struct EffectiveValue<'e> {
    /// The full dotted setting, spelled as in findings.
    pub key: String,
    /// What is known of the value.
    pub outcome: Outcome<'e>,
    /// Where it comes from.
    pub provenance: Provenance,
    /// Where it was written, if it was.
    pub span: Span,
    /// Whether it must not be shown.
    pub is_secret: bool,
}

impl<'e> Effective<'e> {
    /// A node of `target` with these `settings`, which have been through the model.
    pub fn new(registry: &'e Registry, settings: &'e Table<'e>, target: Target) -> Self {
        let release = target.release();
        let images = target.images(narrowed(target.variants(), &registry.root, settings, release));
        Self { registry, settings, release, images, instance_type: None }
    }

    /// The same node on an instance type, or on one that is not known.
    #[must_use]
    pub fn on_instance(self, instance_type: Option<InstanceType>) -> Self {
        Self { instance_type, ..self }
    }

    /// The same node on one of its images.
    #[must_use]
    pub fn on_image(&self, image: Image) -> Self {
        Self { images: vec![image], ..*self }
    }

    /// The images that the node may boot.
    pub fn images(&self) -> &[Image] {
        &self.images
    }

    /// The instance type that it runs on, if that is known.
    pub fn instance_type(&self) -> Option<InstanceType> {
        self.instance_type
    }

    /// The value at `keys`, which leave out `settings`.
    pub fn get(&self, keys: &[&str]) -> EffectiveValue<'e> {
        let spelled = self.as_written(keys);
        let written = Outcome::written_at(self.settings, spelled.iter().copied());
        match self.settings.entry_at(&spelled) {
            Some(entry) if written != Outcome::Unset => self.written(&spelled, entry),
            _ => {
                let (outcome, provenance) = match (self.default_at(keys), written) {
                    ((_, provenance), Outcome::Unknown(why)) => (Outcome::Unknown(why), provenance),
                    (default, _) => default,
                };
                let key = full_key(keys);
                EffectiveValue { key, outcome, provenance, span: Span::NONE, is_secret: false }
            }
        }
    }

    /// Every value that is written, and every default that the node has or may have, by key. A
    /// default that the settings take away is listed as [unset](Outcome::Unset).
    pub fn all(&self) -> Vec<EffectiveValue<'e>> {
        let mut values = Vec::new();
        self.add_written(self.settings, &mut Vec::new(), &mut values);
        let mut values: BTreeMap<_, _> =
            values.into_iter().map(|value| (value.key.clone(), value)).collect();
        let nothing = Table::default();
        let bare = Effective { settings: &nothing, ..self.clone() };
        for keys in self.keys_with_defaults(|_| true) {
            let mut value = self.get(&keys);
            if value.outcome == Outcome::Unset {
                let (Outcome::Known(_), provenance) = bare.default_at(&keys) else { continue };
                value.provenance = provenance;
            }
            values.entry(value.key.clone()).or_insert(value);
        }
        values.into_values().collect()
    }

    fn add_written(
        &self,
        table: &'e Table<'e>,
        keys: &mut Vec<&'e str>,
        values: &mut Vec<EffectiveValue<'e>>,
    ) {
        for entry in table {
            keys.push(entry.key.as_str());
            match &entry.value.data {
                Data::Table(inner) => self.add_written(inner, keys, values),
                _ => values.push(self.written(keys, entry)),
            }
            keys.pop();
        }
    }

    fn written(&self, keys: &[&str], entry: &'e crate::Entry<'e>) -> EffectiveValue<'e> {
        EffectiveValue {
            key: full_key(keys),
            outcome: Outcome::of(&entry.value),
            provenance: Provenance::Written,
            span: entry.key.span.or(entry.value.span),
            is_secret: self.registry.is_secret(keys, &entry.value)
                || has_userinfo(&Inline(&entry.value).to_string()),
        }
    }

    /// `keys` with the last in the spelling that the settings use, as a sysctl has two.
    fn as_written<'k>(&self, keys: &[&'k str]) -> Vec<&'k str>
    where
        'e: 'k,
    {
        let other_spelling = || {
            let (last, outer) = keys.split_last()?;
            let (format, _) = self.registry.branch(outer)?.chosen.as_deref()?;
            let meaning = format.meaning?;
            let wanted = meaning(last);
            let entries = self.settings.entry_at(outer)?.value.entries();
            let same = entries.map(|entry| entry.key.as_str()).find(|key| meaning(key) == wanted);
            Some([outer, &[same?]].concat())
        };
        other_spelling().unwrap_or_else(|| keys.to_vec())
    }

    fn default_at(&self, keys: &[&str]) -> (Outcome<'static>, Provenance) {
        let setting = self.registry.setting(keys);
        let nothing = (Outcome::Unset, Provenance::Default("the image"));
        let (Some(setting), Some(branch)) = (setting, self.registry.branch(keys)) else {
            return nothing;
        };
        let name = setting.name_in(keys);
        let available = branch.available(self.release);
        let on_image = |image: &Image| {
            let basis =
                Basis { image: *image, instance_type: self.instance_type, settings: self.settings };
            let own = setting.defaults.iter().filter(|default| default.covers(name));
            own.filter(|_| image.is(available))
                .map(|default| (default.evaluate(&basis), default.provenance))
                .find(|(outcome, _)| *outcome != Outcome::Unset)
                .unwrap_or_else(|| nothing.clone())
        };
        let mut each = self.images.iter().map(on_image);
        let Some((outcome, provenance)) = each.next() else { return nothing };
        if each.all(|(other, _)| other == outcome) {
            (outcome, provenance)
        } else {
            (Outcome::Unknown("it depends on the variant"), provenance)
        }
    }

    /// The `wanted` settings that declare a default, and that each of the images has.
    fn keys_with_defaults(&self, wanted: impl Fn(&Setting) -> bool) -> Vec<Vec<&'e str>> {
        let settings = self.registry.settings().map(|(_, setting)| setting);
        let mut all: Vec<_> = settings
            .filter(|setting| !setting.defaults.is_empty() && wanted(setting))
            .flat_map(|setting| self.keys_of(setting))
            .collect();
        all.retain(|keys| {
            let branch = self.registry.branch(keys);
            let available = branch.map_or(Variants::NONE, |own| own.available(self.release));
            self.images.iter().all(|image| image.is(available))
        });
        all
    }

    /// The path of `setting`, with each name that has a default in the place of `<name>`.
    fn keys_of(&self, setting: &Setting) -> Vec<Vec<&'e str>> {
        let mut paths: Vec<Vec<&'e str>> = vec![Vec::new()];
        for step in setting.steps() {
            match step {
                Step::Fixed(key) => paths.iter_mut().for_each(|path| path.push(key)),
                Step::Chosen => {
                    let Some(outer) = paths.pop() else { break };
                    let mut names: Vec<&'e str> = setting.names_with_defaults();
                    if names.is_empty() {
                        let table = self.settings.entry_at(&outer);
                        let entries = table.into_iter().flat_map(|table| table.value.entries());
                        names.extend(entries.filter_map(crate::Entry::name));
                    }
                    paths = names.into_iter().map(|name| [&outer[..], &[name]].concat()).collect();
                }
                Step::Item => return Vec::new(),
            }
        }
        paths
    }
}

fn full_key(keys: &[&str]) -> String {
    conceal(&shown_path(["settings"].iter().chain(keys).copied()))
}

/// Those of `variants` that take every key of `table`. A key that none takes rules nothing out.
fn narrowed(
    mut variants: Variants,
    branch: &Branch,
    table: &Table<'_>,
    release: Release,
) -> Variants {
    for entry in table {
        let Some(child) = branch.child(entry.key.as_str()) else { continue };
        if variants.overlaps(child.available(release)) {
            variants = variants & child.available(release);
        }
        if let Some(inner) = entry.value.as_table() {
            variants = narrowed(variants, child, inner, release);
        }
    }
    variants
}

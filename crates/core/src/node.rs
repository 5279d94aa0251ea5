//! One node's way from a settings tree to printed user data.

use std::sync::OnceLock;

use crate::{
    Entry, Fault, Gzip, Registry, Review, Sources, Span, Surroundings, Table, Target, Unknown,
    conform::Conformer, name_faults, print, rules, shown_path, size,
};

/// What it means when a later layer of a node sets a key that an earlier one has set.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Overlap {
    /// The layers are equals, so it is an error.
    Refuse,
    /// The later one wins, with a warning if the value differs.
    Override,
}

/// The bytes that reach the node, for judging their size.
#[derive(Clone, Copy, Default)]
pub struct Delivery<'a> {
    /// The user's own text, where that is delivered rather than what is printed here.
    pub verbatim: Option<&'a str>,
    /// Whether it is compressed on the way.
    pub gzip: Gzip,
}

/// The settings of one node, not yet checked.
#[derive(Debug, Default)]
pub struct Node<'a> {
    span: Span,
    settings: Table<'a>,
    layers: Vec<(Overlap, Table<'a>)>,
    surroundings: Surroundings<'a>,
}

/// A node after checking. Its user data may be used only if no fault is an error.
pub struct Compiled<'a> {
    /// The settings, each spelled the one way in which it is printed.
    pub settings: Table<'a>,
    /// The user data.
    pub toml: String,
    /// Everything found.
    pub faults: Vec<Fault>,
    /// The keys and values that are blanks.
    pub unchecked: Vec<Unknown>,
}

impl<'a> Node<'a> {
    /// A node described at `span`, with what lies below its `settings` table.
    pub fn new(span: Span, settings: Table<'a>) -> Self {
        Self { span, settings, ..Self::default() }
    }

    /// Where the node is described.
    pub fn span(&self) -> Span {
        self.span
    }

    /// What is known of it besides its settings, to fill in.
    pub fn surroundings_mut(&mut self) -> &mut Surroundings<'a> {
        &mut self.surroundings
    }

    /// Its settings and each layer, as yet unmerged.
    pub fn tables(&self) -> impl Iterator<Item = &Table<'a>> {
        std::iter::once(&self.settings).chain(self.layers.iter().map(|(_, table)| table))
    }

    /// Adds a layer. As on a node, each is held to the model alone before they merge.
    pub fn layer(&mut self, settings: Table<'a>, overlap: Overlap) {
        if !settings.is_empty() {
            self.layers.push((overlap, settings));
        }
    }

    /// Adds the layers of `later`, as a later source of user data.
    pub fn append(&mut self, later: Self) {
        self.layer(later.settings, Overlap::Override);
        self.layers.extend(later.layers);
    }

    /// Applies the model and every section's rules, and prints.
    pub fn compile(
        self,
        registry: &Registry,
        sources: &Sources,
        target: Target,
        delivery: Delivery<'_>,
    ) -> Compiled<'a> {
        let Self { span, mut settings, mut layers, surroundings } = self;
        let mut model = Conformer::new(registry, sources, target, delivery.verbatim.is_none());
        model.conform(&mut settings);
        for (_, layer) in &mut layers {
            model.conform(layer);
        }
        settings.merge_all(&[], layers, &mut |overlap, path, old, new| {
            model.faults.extend(overlap.fault(path, old, new));
        });
        let Conformer { mut faults, variants, unchecked, .. } = model;

        settings.number_values();
        let mut review = Review {
            registry,
            settings: &settings,
            target,
            variants,
            surroundings: &surroundings,
            faults: &mut faults,
            images: OnceLock::new(),
        };
        for section in registry.sections() {
            section.check(&mut review);
        }
        name_faults(&mut faults, "settings", &settings);

        let toml = match print::document(&settings) {
            Some(toml) => {
                let delivered = delivery.verbatim.unwrap_or(&toml);
                faults.extend(size::check(delivered, delivery.gzip, &settings, variants, span));
                toml
            }
            None => {
                faults.push(size::too_large_to_print(span));
                String::new()
            }
        };
        for fault in &mut faults {
            fault.span = fault.span.or(span);
        }
        let unchecked = unchecked.into_iter().map(|blank| blank.or_at(span)).collect();
        Compiled { settings, toml, faults, unchecked }
    }
}

impl Overlap {
    /// The fault of `new` replacing `old` in the table at `path`, if that is one.
    pub fn fault(self, path: &[&str], old: &Entry<'_>, new: &Entry<'_>) -> Option<Fault> {
        let key = shown_path(["settings"].iter().chain(path).copied().chain([new.key.as_str()]));
        let fault = match self {
            Self::Refuse => {
                Fault::new(&rules::SET_TWICE, new.key.span, format!("`{key}` is set twice"))
                    .related(old.key.span, "it is also set")
                    .help("keep one of the two")
            }
            Self::Override if old.value == new.value => return None,
            Self::Override => {
                let whole =
                    if new.value.as_list().is_some() { ", and lists do not merge" } else { "" };
                let span = new.key.span.or(old.key.span);
                let earlier = if span == old.key.span { Span::NONE } else { old.key.span };
                Fault::new(&rules::OVERRIDDEN, span, format!("`{key}` is overridden{whole}"))
                    .related(earlier, "the value that is lost is")
                    .help("remove the value that loses, or make the two agree")
            }
        };
        Some(fault.key(key))
    }
}

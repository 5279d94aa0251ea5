//! All the templates of a family by name, and which of them are worth running.

use std::collections::{HashMap, HashSet};

use touchpaper_core::{Sources, Span};
use touchpaper_files::path;

use super::{family::Family, outline::Outline};
use crate::syntax::{self, Node};

/// A template file, or a named template in one.
pub(crate) struct Listed {
    pub(crate) name: String,
    pub(crate) member: usize,
    file: usize,
    definition: Option<usize>,
    pub(crate) interest: Interest,
}

/// Why Helm's running of a template matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Interest {
    None,
    /// It changes maps, which later templates may read.
    Changes,
    /// It prints objects of whichever kind the values name. It may change maps as well.
    ByValues {
        changes: bool,
    },
    /// It may print one of the wanted words.
    Prints,
    /// It is a named template that has one of them, and nothing calls it by its name.
    Uncalled,
}

/// What the templates that are not run may use, and so no fix may edit.
#[derive(Default)]
pub(crate) struct Shared {
    pub(super) keys: HashSet<String>,
    all_values: bool,
    pub(crate) files: bool,
}

impl Shared {
    pub(crate) fn has_key(&self, key: &str) -> bool {
        self.all_values || self.keys.contains(key)
    }
}

pub(crate) struct Catalog {
    /// In the order in which Helm parses and runs them.
    pub(crate) templates: Vec<Listed>,
    by_name: HashMap<String, Vec<usize>>,
    pub(crate) shared: Shared,
    /// Every field that a template takes, and every string that it has.
    pub(super) fields: HashSet<String>,
}

impl Listed {
    pub(crate) fn body<'f>(&self, family: &'f Family<'_>) -> &'f [Node] {
        let template = &family.members[self.member].folder.templates[self.file].template;
        self.definition.map_or(&template.body, |index| &template.definitions[index].body)
    }

    /// All of its text.
    pub(crate) fn span(&self, family: &Family<'_>) -> Span {
        let file = &family.members[self.member].folder.templates[self.file];
        self.definition.map_or(file.source.whole(), |index| file.template.definitions[index].span)
    }

    fn is_definition(&self) -> bool {
        self.definition.is_some()
    }

    fn is_run_by_helm(&self, family: &Family<'_>) -> bool {
        let is_library = family.members[self.member].folder.field("type") == Some("library");
        !self.is_definition() && !is_library && !path::base_name(&self.name).starts_with('_')
    }
}

impl Catalog {
    pub(super) fn new(
        sources: &Sources,
        family: &Family<'_>,
        is_wanted: &dyn Fn(&str) -> bool,
    ) -> Self {
        let mut catalog = Self {
            templates: list(family),
            by_name: HashMap::new(),
            shared: Shared::default(),
            fields: HashSet::new(),
        };
        for (index, listed) in catalog.templates.iter().enumerate() {
            let same_name = catalog.by_name.entry(listed.name.clone()).or_default();
            if same_name.is_empty() || !syntax::is_blank(listed.body(family)) {
                same_name.push(index);
            }
        }
        let outlines: Vec<_> =
            catalog.templates.iter().map(|listed| Outline::of(listed.body(family))).collect();
        let fields = outlines.iter().flat_map(|outline| outline.fields.union(&outline.keys));
        catalog.fields = fields.map(|field| (*field).to_owned()).collect();
        catalog.choose(family, &outlines, is_wanted);
        catalog.find_shared(sources, family, &outlines);
        catalog
    }

    /// The templates of this name, from the one that counts to those that it replaces.
    pub(crate) fn named(&self, name: &str) -> impl Iterator<Item = &Listed> {
        self.by_name.get(name).into_iter().flatten().rev().map(|index| &self.templates[*index])
    }

    fn choose(
        &mut self,
        family: &Family<'_>,
        outlines: &[Outline<'_>],
        is_wanted: &dyn Fn(&str) -> bool,
    ) {
        let mut callers: HashMap<&str, Vec<usize>> = HashMap::new();
        for (index, outline) in outlines.iter().enumerate() {
            outline.calls.iter().for_each(|name| callers.entry(name).or_default().push(index));
        }
        let reaching = |has_it: &dyn Fn(&Outline<'_>) -> bool| {
            let mut callers = callers.clone();
            let start = (0..outlines.len()).filter(|index| has_it(&outlines[*index]));
            closure(start, |index| {
                callers.remove(self.templates[index].name.as_str()).unwrap_or_default()
            })
        };
        let mentioning = reaching(&|outline| outline.mentions(is_wanted));
        let changing = reaching(&|outline| outline.changes_maps);
        let reading = reaching(&|outline| {
            outline.uses_files() || outline.calls_any && !mentioning.is_empty()
        });
        for (index, listed) in self.templates.iter_mut().enumerate() {
            let (is_open, changes) =
                (outlines[index].may_print_any_kind(), changing.contains(&index));
            let is_manifest = !listed.name.ends_with("NOTES.txt");
            listed.interest = match () {
                () if listed.is_definition()
                    && mentioning.contains(&index)
                    && !callers.contains_key(listed.name.as_str()) =>
                {
                    Interest::Uncalled
                }
                () if !listed.is_run_by_helm(family) => Interest::None,
                () if is_manifest
                    && (mentioning.contains(&index) || is_open && reading.contains(&index)) =>
                {
                    Interest::Prints
                }
                () if is_manifest && is_open => Interest::ByValues { changes },
                () if changes => Interest::Changes,
                () => Interest::None,
            };
        }
    }

    fn find_shared(&mut self, sources: &Sources, family: &Family<'_>, outlines: &[Outline<'_>]) {
        let is_other = |index: &usize| {
            let listed = &self.templates[*index];
            listed.is_run_by_helm(family) && listed.interest != Interest::Prints
        };
        let mut by_name = self.by_name.clone();
        let called = |index: usize| {
            outlines[index]
                .calls
                .iter()
                .filter_map(|name| by_name.remove(*name))
                .flatten()
                .collect()
        };
        for index in closure((0..outlines.len()).filter(is_other), called) {
            let outline = &outlines[index];
            self.shared.keys.extend(outline.keys.iter().map(|key| (*key).to_owned()));
            self.shared.all_values |= outline.uses_tpl || outline.keys.contains("Values");
            self.shared.files |= outline.uses_files();
            if self.templates[index].is_definition() {
                sources.pin(self.templates[index].span(family));
            }
        }
    }
}

/// Helm takes the deepest paths first, and those of one depth from the end of the alphabet.
fn list(family: &Family<'_>) -> Vec<Listed> {
    let mut files = Vec::new();
    for (member, chart) in family.members.iter().enumerate() {
        for (file, found) in chart.folder.templates.iter().enumerate() {
            let name = format!("{}/{}", chart.path, found.path);
            files.push((name.matches('/').count(), name, member, file));
        }
    }
    files.sort_unstable();
    let mut templates = Vec::new();
    for (_, name, member, file) in files.into_iter().rev() {
        let listed =
            |name, definition| Listed { name, member, file, definition, interest: Interest::None };
        let definitions = family.members[member].folder.templates[file].template.definitions.iter();
        templates.extend(
            definitions.enumerate().map(|(index, found)| listed(found.name.clone(), Some(index))),
        );
        templates.push(listed(name, None));
    }
    templates
}

/// `start`, and all that `next` leads to from there.
fn closure(
    start: impl Iterator<Item = usize>,
    mut next: impl FnMut(usize) -> Vec<usize>,
) -> HashSet<usize> {
    let (mut reached, mut waiting) = (HashSet::new(), Vec::from_iter(start));
    while let Some(index) = waiting.pop() {
        if reached.insert(index) {
            waiting.extend(next(index));
        }
    }
    reached
}

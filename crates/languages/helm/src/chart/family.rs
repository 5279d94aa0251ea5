//! A chart and its subcharts, as far as they lie in the project.

use std::{collections::HashMap, sync::Arc};

use touchpaper_core::{Budget, Fingerprint, Unknown, Value};
use touchpaper_files::{Reader, path};
use touchpaper_syntax::yaml;

use super::folder::ChartFolder;

/// Subcharts nest no deeper than this.
const GENERATIONS: usize = 8;

/// A chart at one place in the family. With aliases, one folder has several.
pub(crate) struct Member<'s> {
    pub(crate) folder: Arc<ChartFolder<'s>>,
    /// Its alias or its name, under which its parent keeps its values.
    pub(crate) name: String,
    /// Such as `platform/charts/nodes`, with which the names of its templates start.
    pub(crate) path: String,
    pub(crate) parent: Option<usize>,
    pub(crate) children: Vec<usize>,
    /// Its entry in its parent's dependencies.
    pub(crate) dependency: Option<Value<'s>>,
}

/// Parents come before their children.
pub(crate) struct Family<'s> {
    pub(crate) members: Vec<Member<'s>>,
    /// The subcharts that are packed or lie elsewhere, as one unknown.
    pub(crate) absent: Option<Unknown>,
}

struct Loader<'l, 's> {
    reader: &'l Reader<'s>,
    budget: &'l Budget,
    opened: HashMap<String, Option<Arc<ChartFolder<'s>>>>,
    family: Family<'s>,
}

impl<'s> Family<'s> {
    pub(super) fn load(reader: &Reader<'s>, budget: &Budget, folder: &str) -> Option<Self> {
        let family = Family { members: Vec::new(), absent: None };
        let mut loader = Loader { reader, budget, opened: HashMap::new(), family };
        let folder = loader.open(folder)?;
        let name = folder.field("name").unwrap_or(path::base_name(&folder.name)).to_owned();
        let top = Member {
            folder,
            path: name.clone(),
            name,
            parent: None,
            children: Vec::new(),
            dependency: None,
        };
        loader.family.members.push(top);
        loader.add_children(0, 1);
        Some(loader.family)
    }
}

impl<'s> Loader<'_, 's> {
    fn open(&mut self, name: &str) -> Option<Arc<ChartFolder<'s>>> {
        let open = || ChartFolder::open(self.reader, self.budget, name).map(Arc::new);
        self.opened.entry(name.to_owned()).or_insert_with(open).clone()
    }

    fn add_children(&mut self, parent: usize, generation: usize) {
        let folder = self.family.members[parent].folder.clone();
        let charts = path::join(&folder.name, "charts");
        let mut vendored = Vec::new();
        for name in self.reader.folders_in(&charts) {
            let base_name = path::base_name(&name);
            if !base_name.starts_with(['_', '.'])
                && !folder.ignores_folder(&format!("charts/{base_name}"))
            {
                vendored.extend(self.open(&name));
            }
        }
        let by_name: HashMap<_, _> =
            vendored.iter().map(|child| (child.field("name").unwrap_or_default(), child)).collect();
        let mut unlisted = by_name.clone();
        for dependency in self.dependencies(&folder) {
            let field = |key| dependency.get(key).and_then(Value::as_str);
            let local = field("repository").and_then(|address| address.strip_prefix("file://"));
            let name = field("name").unwrap_or_default();
            unlisted.remove(name);
            let child = by_name.get(name).map(|child| Arc::clone(child));
            // A listing leaves out a subchart that is linked in.
            let child = child.or_else(|| {
                self.open(&path::join(&charts, path::base_name(name)))
                    .filter(|child| child.field("name") == Some(name))
            });
            match child.or_else(|| self.open(&path::join(&folder.name, local?))) {
                Some(child) => self.add(parent, child, Some(dependency), generation),
                None => self
                    .miss(&folder, Fingerprint::of(["name", "version", "repository"].map(field))),
            }
        }
        for child in vendored
            .iter()
            .filter(|child| unlisted.contains_key(child.field("name").unwrap_or_default()))
        {
            self.add(parent, child.clone(), None, generation);
        }
        let packed =
            self.reader.files_in(&charts).into_iter().filter(|name| name.ends_with(".tgz"));
        for name in packed {
            self.miss(&folder, Fingerprint::of(self.reader.bytes(&name)));
        }
        if self.family.absent.is_some() {
            self.miss(
                &folder,
                Fingerprint::of(self.reader.bytes(&path::join(&folder.name, "Chart.lock"))),
            );
        }
    }

    /// A chart of the first API version lists them in a file of their own.
    fn dependencies(&self, folder: &ChartFolder<'s>) -> Vec<Value<'s>> {
        let of = |document: &Value<'s>| Some(document.get("dependencies")?.as_list()?.to_vec());
        let apart = || {
            let source = self.reader.text(&path::join(&folder.name, "requirements.yaml")).ok()?;
            of(yaml::parse(self.reader.sources(), source).documents.first()?)
        };
        of(&folder.metadata).or_else(apart).unwrap_or_default()
    }

    fn miss(&mut self, folder: &ChartFolder<'_>, fingerprint: Fingerprint) {
        let reason = "this comes from a subchart that is packed or is not in the project; check what `helm template` prints";
        let first = Unknown::new(folder.start, reason).computed_from(Fingerprint::of(()));
        let absent = self.family.absent.unwrap_or(first);
        self.family.absent = Some(absent.computed_from(absent.fingerprint().and(fingerprint)));
    }

    fn add(
        &mut self,
        parent: usize,
        folder: Arc<ChartFolder<'s>>,
        dependency: Option<Value<'s>>,
        generation: usize,
    ) {
        let members = &mut self.family.members;
        let mut ancestors = std::iter::successors(Some(parent), |index| members[*index].parent);
        let is_circular = ancestors.any(|index| Arc::ptr_eq(&members[index].folder, &folder));
        // Aliases multiply all that is done for each member.
        let weight =
            64 + folder.templates.iter().map(|file| file.source.text().len() / 16).sum::<usize>();
        if is_circular || generation > GENERATIONS || !self.budget.spend(weight, folder.start) {
            return self.miss(&folder, Fingerprint::UNTRACKED);
        }
        let alias = dependency.as_ref().and_then(|dependency| dependency.get("alias")?.as_str());
        let name = alias.or(folder.field("name")).unwrap_or_default().to_owned();
        let (index, path) = (members.len(), format!("{}/charts/{name}", members[parent].path));
        members[parent].children.push(index);
        members.push(Member {
            folder,
            name,
            path,
            parent: Some(parent),
            children: Vec::new(),
            dependency,
        });
        self.add_children(index, generation + 1);
    }
}

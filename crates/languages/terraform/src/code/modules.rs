//! Parses each module once, however many roots and environments use it.

use std::{cell::RefCell, collections::HashMap};

use touchpaper_core::{Source, Sources, Unknown};
use touchpaper_files::{Reader, path::folder_of};

use super::module::{Module, is_code};

/// The modules that have been parsed so far. Several evaluators may share it.
pub struct Modules<'s> {
    reader: &'s Reader<'s>,
    parsed: boxcar::Vec<Module<'s>>,
    by_folder: RefCell<HashMap<String, usize>>,
}

impl<'s> Modules<'s> {
    /// Modules that are read through `reader`.
    pub fn new(reader: &'s Reader<'s>) -> Self {
        Self { reader, parsed: boxcar::Vec::new(), by_folder: RefCell::default() }
    }

    pub(crate) fn reader(&self) -> &'s Reader<'s> {
        self.reader
    }

    pub(crate) fn sources(&self) -> &'s Sources {
        self.reader.sources()
    }

    /// The module in `folder`. It has no files if there is none.
    pub fn in_folder(&self, folder: &str) -> &Module<'s> {
        let mut by_folder = self.by_folder.borrow_mut();
        let position = match by_folder.get(folder) {
            Some(position) => *position,
            None => {
                let position = self.parsed.push(self.load(folder));
                by_folder.insert(folder.to_owned(), position);
                position
            }
        };
        &self.parsed[position]
    }

    /// A module of one HCL file, such as Terragrunt's, whatever lies beside it.
    pub fn of_file(&self, file: Source<'s>) -> &Module<'s> {
        self.keep(Module::parse(self.sources(), folder_of(file.name()), vec![file]))
    }

    /// A module with no code, for evaluating a template or a variable file in `folder` alone.
    pub fn empty(&self, folder: &str) -> &Module<'s> {
        self.keep(Module::parse(self.sources(), folder, Vec::new()))
    }

    fn keep(&self, module: Module<'s>) -> &Module<'s> {
        &self.parsed[self.parsed.push(module)]
    }

    fn load(&self, folder: &str) -> Module<'s> {
        let names = self.reader.files_in(folder);
        let has_twin = |name: &str| {
            let twin = name.strip_suffix(".tf").map(|stem| format!("{stem}.tofu"));
            twin.is_some_and(|twin| names.binary_search(&twin).is_ok())
        };
        let (mut files, mut unread) = (Vec::new(), Vec::new());
        for name in names.iter().filter(|name| is_code(name) && !has_twin(name)) {
            match self.reader.text(name) {
                Ok(file) => files.push(file),
                Err(why) => {
                    unread.push(Unknown::new(self.sources().add(name, "").whole(), why.reason()));
                }
            }
        }
        let mut module = Module::parse(self.sources(), folder, files);
        module.unread = unread;
        module.is_folder = true;
        module.has_json = names.iter().filter_map(|name| name.strip_suffix(".json")).any(is_code);
        module
    }
}

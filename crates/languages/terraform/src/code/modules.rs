//! Parses each module once, however many roots and environments use it.

use std::{cell::RefCell, collections::HashMap};

use touchpaper_core::{Source, Sources, Unknown};
use touchpaper_files::{Reader, path::folder_of};

use super::module::{Module, is_code};

/// The modules that one job has used so far. Several evaluators may share it.
pub struct Modules<'s> {
    reader: &'s Reader<'s>,
    parsed: boxcar::Vec<Module<'s>>,
    by_folder: RefCell<HashMap<String, Kept<'s>>>,
}

#[derive(Clone, Copy)]
enum Kept<'s> {
    /// At this position of the job's own.
    Own(usize),
    Shared(&'s Module<'s>),
}

self_cell::self_cell!(
    /// A module that outlives the job which parsed it, and so holds its sources itself.
    struct SharedModule {
        owner: Sources,
        #[covariant]
        dependent: Module,
    }
);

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
        match *by_folder.entry(folder.to_owned()).or_insert_with(|| self.load(folder)) {
            Kept::Own(position) => &self.parsed[position],
            Kept::Shared(module) => module,
        }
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

    fn load(&self, folder: &str) -> Kept<'s> {
        let names = self.reader.files_in(folder);
        let has_json = names.iter().filter_map(|name| name.strip_suffix(".json")).any(is_code);
        let (files, unread) = self.read_code(&names);
        if unread.is_empty()
            && let Some(module) = self.shared(folder, &files, has_json)
        {
            return Kept::Shared(module);
        }
        let module = Module::parse(self.sources(), folder, files);
        Kept::Own(self.parsed.push(module.of_folder(unread, has_json)))
    }

    /// The code among the files with these `names`, and what of it cannot be read.
    fn read_code(&self, names: &[String]) -> (Vec<Source<'s>>, Vec<Unknown>) {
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
        (files, unread)
    }

    /// The module of these `files`, if other jobs use them too.
    fn shared(&self, folder: &str, files: &[Source<'s>], has_json: bool) -> Option<&'s Module<'s>> {
        let parse = |sources| {
            SharedModule::new(sources, |sources| {
                let files = files.iter().filter_map(|file| sources.of(file.whole())).collect();
                Module::parse(sources, folder, files).of_folder(Vec::new(), has_json)
            })
        };
        let shared = self.reader.shared()?.parsed(files, parse)?;
        self.sources().copy_marks(shared.borrow_owner());
        Some(shared.borrow_dependent())
    }
}

//! How languages and formats read. Each file is opened once, and all that is asked is recorded.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    io::{self, Read},
    sync::{Mutex, MutexGuard, PoisonError},
};

use touchpaper_core::{Source, Sources, Span, keyed_hash, limits};

use crate::{
    EntryKind, Files, SharedFiles,
    confined::OutOfReach,
    path::{name_of, path_of},
};

/// Why a file gave no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unreadable {
    /// Nothing is there.
    Missing,
    /// It lies outside the project, behind a link that leaves it, or in `.git`.
    OutOfReach,
    /// It is not UTF-8.
    NotText,
    /// It is past the limit on size.
    TooLarge,
    /// It is no regular file, or the system refuses it.
    Refused,
}

impl Unreadable {
    /// The reason to give for the unknown that takes the file's place.
    pub fn reason(self) -> &'static str {
        match self {
            Self::Missing => "this file is not there, so its text is not known",
            Self::OutOfReach => "this file lies outside the project, so it is not read",
            Self::NotText => "this file is not UTF-8 text, so it cannot be read",
            Self::TooLarge => "this file is past the size limit of 16 MiB, so it is not read",
            Self::Refused => "this file cannot be read",
        }
    }
}

impl From<io::Error> for Unreadable {
    fn from(error: io::Error) -> Self {
        Self::of(&error)
    }
}

impl Unreadable {
    /// What `error` says of a file.
    pub fn of(error: &io::Error) -> Self {
        match error.kind() {
            _ if error.get_ref().is_some_and(|cause| cause.is::<OutOfReach>()) => Self::OutOfReach,
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => Self::Missing,
            _ => Self::Refused,
        }
    }
}

/// One question that was asked of the files.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Dependency {
    /// What does this file hold, if it is there?
    Content(String),
    /// Is this a file or a folder?
    Kind(String),
    /// What lies in this folder?
    Listing(String),
}

impl Dependency {
    /// The name of the file or folder.
    pub fn name(&self) -> &str {
        let (Self::Content(name) | Self::Kind(name) | Self::Listing(name)) = self;
        name
    }

    /// A hash of the answer that `files` give.
    pub fn answer(&self, files: &dyn Files) -> u64 {
        match self {
            Self::Content(name) => keyed_hash(content(files, name)),
            Self::Kind(name) => keyed_hash(files.kind(path_of(name)).ok()),
            Self::Listing(name) => keyed_hash(listing(files, name)),
        }
    }
}

/// All that a [`Reader`] was asked and told.
#[derive(Clone, Debug, Default)]
pub struct Dependencies {
    /// Each question, with a [hash of its answer](Dependency::answer).
    pub answers: BTreeMap<Dependency, u64>,
    /// The files that were [judged as parts](Reader::mark_judged).
    pub judged: BTreeSet<String>,
    /// The files that were [marked as templates](Reader::mark_template).
    pub templates: BTreeSet<String>,
    /// The keys that each folder [takes from files that are not known](Reader::mark_open).
    pub open_keys: BTreeMap<String, BTreeSet<String>>,
}

/// Reads files by their [names](crate::path).
pub struct Reader<'s> {
    files: &'s dyn Files,
    sources: &'s Sources,
    shared: Option<&'s SharedFiles>,
    opened: Mutex<HashMap<String, Result<Span, Unreadable>>>,
    kinds: Mutex<HashMap<String, Option<EntryKind>>>,
    listings: Mutex<HashMap<String, Listing>>,
    dependencies: Mutex<Dependencies>,
}

/// The full names of what lies in a folder, in order.
type Listing = Vec<(String, EntryKind)>;

fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn content(files: &dyn Files, name: &str) -> Result<Vec<u8>, Unreadable> {
    match files.kind(path_of(name)) {
        Ok(EntryKind::File) => Ok(files.read(path_of(name))?),
        // Opening a pipe or a device could wait forever.
        Ok(_) => Err(Unreadable::Refused),
        // Only the way to it says whether it is out of reach.
        Err(error) => Err(files.real_path(path_of(name)).err().unwrap_or(error).into()),
    }
}

/// A hash of what the file `name` holds, and its text.
fn hash_and_text(files: &dyn Files, name: &str) -> (u64, Result<String, Unreadable>) {
    let bytes = content(files, name);
    let as_text = |bytes: Vec<u8>| match bytes.len() {
        ..=limits::YAML_BYTES => String::from_utf8(bytes).map_err(|_| Unreadable::NotText),
        _ => Err(Unreadable::TooLarge),
    };
    (keyed_hash(&bytes), bytes.and_then(as_text))
}

fn listing(files: &dyn Files, folder: &str) -> Listing {
    let entries = files.list(path_of(folder)).unwrap_or_default();
    let mut listing: Vec<_> =
        entries.iter().map(|entry| (name_of(entry.path()), entry.kind())).collect();
    listing.sort_unstable_by(|left, right| left.0.cmp(&right.0));
    listing
}

impl<'s> Reader<'s> {
    /// A reader that adds each text to `sources`.
    pub fn new(files: &'s dyn Files, sources: &'s Sources) -> Self {
        let (opened, kinds, listings, dependencies) = Default::default();
        Self { files, sources, shared: None, opened, kinds, listings, dependencies }
    }

    /// Has it take from `shared` what that has. Its sources must have come [from there](SharedFiles::sources).
    #[must_use]
    pub fn sharing(self, shared: &'s SharedFiles) -> Self {
        Self { shared: Some(shared), ..self }
    }

    /// The files that it shares with other readers.
    pub fn shared(&self) -> Option<&'s SharedFiles> {
        self.shared
    }

    /// Where it adds each text.
    pub fn sources(&self) -> &'s Sources {
        self.sources
    }

    fn record(&self, dependency: Dependency, answer: u64) {
        locked(&self.dependencies).answers.insert(dependency, answer);
    }

    /// The text of a file. The same name always gives the same source.
    ///
    /// # Errors
    ///
    /// If it cannot be read as text. Make an unknown of that, with the [reason](Unreadable::reason).
    pub fn text(&self, name: &str) -> Result<Source<'s>, Unreadable> {
        let mut opened = locked(&self.opened);
        let start = *opened.entry(name.to_owned()).or_insert_with(|| {
            let read = || hash_and_text(self.files, name);
            let read_alone = || {
                let (hash, text) = read();
                (hash, text.map(|text| self.sources.add(name, text).span(0..0)))
            };
            let shared = self.shared.and_then(|shared| shared.open(name, read));
            let (hash, start) = shared.unwrap_or_else(read_alone);
            self.record(Dependency::Content(name.to_owned()), hash);
            start
        });
        self.sources.of(start?).ok_or(Unreadable::Refused)
    }

    /// The bytes of a file. One that is past the limit on size may be cut off just after it.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    pub fn bytes(&self, name: &str) -> Result<Vec<u8>, Unreadable> {
        let bytes = content(self.files, name);
        self.record(Dependency::Content(name.to_owned()), keyed_hash(&bytes));
        bytes
    }

    /// All of a file whose [bytes](Self::bytes) were cut off.
    ///
    /// # Errors
    ///
    /// If it cannot be read.
    pub fn stream(&self, name: &str) -> Result<Box<dyn Read + 's>, Unreadable> {
        Ok(self.files.open(path_of(name))?)
    }

    /// Whether `name` is a file or a folder, if it is there and within reach.
    pub fn kind(&self, name: &str) -> Option<EntryKind> {
        *locked(&self.kinds).entry(name.to_owned()).or_insert_with(|| {
            let kind = self.files.kind(path_of(name)).ok();
            self.record(Dependency::Kind(name.to_owned()), keyed_hash(kind));
            kind
        })
    }

    /// Whether `name` is a file.
    pub fn is_file(&self, name: &str) -> bool {
        self.kind(name) == Some(EntryKind::File)
    }

    /// Whether `name` is a folder.
    pub fn is_folder(&self, name: &str) -> bool {
        self.kind(name) == Some(EntryKind::Folder)
    }

    /// Whether `name`, with every link followed, lies in `folder`.
    pub fn really_lies_in(&self, name: &str, folder: &str) -> bool {
        let [name, folder] = [name, folder].map(|name| self.files.real_path(path_of(name)).ok());
        name.zip(folder).is_some_and(|(name, folder)| name.starts_with(folder))
    }

    /// The full names of the files directly in `folder`, in order. Links to files count.
    pub fn files_in(&self, folder: &str) -> Vec<String> {
        self.names_in(folder, &[EntryKind::File, EntryKind::LinkToFile])
    }

    /// The full names of the folders directly in `folder`, in order. Links, which could loop, do not count.
    pub fn folders_in(&self, folder: &str) -> Vec<String> {
        self.names_in(folder, &[EntryKind::Folder])
    }

    fn names_in(&self, folder: &str, kinds: &[EntryKind]) -> Vec<String> {
        let mut listings = locked(&self.listings);
        let listing = listings.entry(folder.to_owned()).or_insert_with(|| {
            let listing = listing(self.files, folder);
            self.record(Dependency::Listing(folder.to_owned()), keyed_hash(&listing));
            listing
        });
        listing
            .iter()
            .filter(|(_, kind)| kinds.contains(kind))
            .map(|(name, _)| name.clone())
            .collect()
    }

    /// Says that the file `name` has been judged as a part of something, and so is not checked alone.
    /// Merely reading a file does not say that.
    pub fn mark_judged(&self, name: &str) {
        locked(&self.dependencies).judged.insert(name.to_owned());
    }

    /// Says that something may fill in the file `name`, although it was not judged in that light.
    pub fn mark_template(&self, name: &str) {
        locked(&self.dependencies).templates.insert(name.to_owned());
    }

    /// Says that `folder` may also be given any YAML file that sets only these `keys`.
    pub fn mark_open<'k>(&self, folder: &str, keys: impl Iterator<Item = &'k str>) {
        locked(&self.dependencies)
            .open_keys
            .insert(folder.to_owned(), keys.map(str::to_owned).collect());
    }

    /// Whether the file `name` has been [judged as a part](Self::mark_judged).
    pub fn is_judged(&self, name: &str) -> bool {
        locked(&self.dependencies).judged.contains(name)
    }

    /// All that it was asked and told.
    pub fn into_dependencies(self) -> Dependencies {
        self.dependencies.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

//! The files that several jobs use, such as a module that many roots call. Each is read and parsed once.

use std::{
    any::Any,
    collections::{BTreeSet, HashMap},
    sync::{
        Arc, OnceLock,
        atomic::{AtomicUsize, Ordering},
    },
};

use touchpaper_core::{SharedSources, Source, Sources, Span};

use crate::Unreadable;

/// Trees take many times the room of their text, so no more text than this is kept parsed.
const MOST_PARSED_BYTES: usize = 2 << 20;

/// The files that several [readers](crate::Reader) share. They must not change meanwhile.
#[derive(Default)]
pub struct SharedFiles {
    sources: Arc<SharedSources>,
    by_name: HashMap<String, SharedFile>,
    parsed_bytes: AtomicUsize,
}

struct SharedFile {
    /// Its place among the sources. It goes by name, so that it does not matter which job reads first.
    place: usize,
    opened: OnceLock<Opened>,
    /// What was parsed from it and the files after it.
    parsed: OnceLock<Option<Parsed>>,
}

/// A hash of a file's content, and the start of its text.
pub(crate) type Opened = (u64, Result<Span, Unreadable>);

struct Parsed {
    files: Vec<Span>,
    tree: Box<dyn Any + Send + Sync>,
}

impl SharedFiles {
    /// The files with these `names`, none of which is read before it is asked for.
    pub fn new(names: BTreeSet<String>) -> Self {
        let sources = Arc::new(SharedSources::new(names.len()));
        let file = |place| SharedFile { place, opened: OnceLock::new(), parsed: OnceLock::new() };
        let by_name = names.into_iter().zip((0..).map(file)).collect();
        Self { sources, by_name, parsed_bytes: AtomicUsize::new(0) }
    }

    /// The sources for one job, which has yet to add its own.
    pub fn sources(&self) -> Sources {
        Sources::sharing(self.sources.clone())
    }

    /// The file `name`, if it is shared. Only the first to ask has to `read` its hash and its text.
    pub(crate) fn open(
        &self,
        name: &str,
        read: impl FnOnce() -> (u64, Result<String, Unreadable>),
    ) -> Option<Opened> {
        let file = self.by_name.get(name)?;
        Some(*file.opened.get_or_init(|| {
            let (hash, text) = read();
            let fill = |text| self.sources.fill(file.place, name, text).ok_or(Unreadable::Refused);
            (hash, text.and_then(fill))
        }))
    }

    /// What `parse` makes of `files`, if they are all shared and there is room to keep it. Only the first to
    /// ask has to parse, and is given sources that the result may own.
    pub fn parsed<T: Any + Send + Sync>(
        &self,
        files: &[Source<'_>],
        parse: impl FnOnce(Sources) -> T,
    ) -> Option<&T> {
        if !files.iter().all(|file| self.by_name.contains_key(file.name())) {
            return None;
        }
        let wanted: Vec<Span> = files.iter().map(|file| file.whole()).collect();
        let parsed = self.by_name.get(files.first()?.name())?.parsed.get_or_init(|| {
            let bytes: usize = files.iter().map(|file| file.text().len()).sum();
            let all = self.parsed_bytes.fetch_add(bytes, Ordering::Relaxed) + bytes;
            (all <= MOST_PARSED_BYTES)
                .then(|| Parsed { files: wanted.clone(), tree: Box::new(parse(self.sources())) })
        });
        parsed.as_ref().filter(|parsed| parsed.files == wanted)?.tree.downcast_ref()
    }
}

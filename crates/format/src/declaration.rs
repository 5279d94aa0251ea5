//! What a format says about itself, and the context in which its hooks are called.

use touchpaper_core::{Budget, Fault, Registry, Rule, Source, Sources, Span, rules};
use touchpaper_files::Reader;
use touchpaper_fleet::{Diagnostics, JudgedGroup, launch};

use crate::{
    Description, Entry, File, Outline, References, Scope,
    manifest::{Document, Object},
    options::{KarpenterVersion, Options},
    recognise::{Kind, Template},
};

/// What stays the same for the files that are judged together.
#[derive(Clone, Copy)]
pub struct Context<'s> {
    /// The settings that there are.
    pub registry: &'s Registry,
    /// Every text that has been read.
    pub sources: &'s Sources,
    /// The only way to files.
    pub files: &'s Reader<'s>,
    /// How much work may yet be done.
    pub budget: &'s Budget,
    /// The caller's choices.
    pub options: &'s Options,
    /// The formats that there are.
    pub formats: Formats,
    /// What the project knows of each file.
    pub scope: &'s dyn Scope,
    /// Where to note the objects that files offer each other and want.
    pub references: &'s References,
}

/// Describes the objects of a format's kinds, from all the environments that are read together.
pub type DescribeObjects = for<'d> fn(Context<'d>, &[Object<'d>]) -> Description<'d>;

/// Looks into the documents of no known kind, and takes out any that are its own.
pub type DescribeDocuments = for<'d> fn(Context<'d>, &mut Vec<Document<'d>>) -> Description<'d>;

/// Describes a file that is neither another format's nor YAML.
pub type DescribeUserData = for<'s> fn(Context<'s>, File<'s>) -> Description<'s>;

/// Reads a template in a format's own language, with every variable unknown. It gives `None` for
/// another language's.
pub type ReadTemplate =
    for<'s> fn(Context<'s>, File<'s>) -> Option<Result<Template<'s>, Diagnostics>>;

/// Attributes the places at which something was found in a format's printed output to the files
/// that it was made from.
pub type TraceOrigins = for<'s> fn(Context<'s>, Source<'s>, &[Span]) -> Diagnostics;

/// Says what its program does to the setting at these keys, if the group's user data had it and that
/// is not to deliver it. The release is Karpenter's, if one is given.
pub type Caveat = fn(&JudgedGroup, &[&str], Option<KarpenterVersion>) -> Option<String>;

/// An input format. Start from [`Format::new`], and fill in the hooks that it needs.
#[derive(Clone, Copy)]
pub struct Format {
    /// The feature of the touchpaper crate that brings it.
    pub feature: &'static str,
    /// The rules that only it reports.
    pub rules: &'static [&'static Rule],
    /// The kinds of object that are its own.
    pub kinds: &'static [Kind],
    /// For the objects of those kinds.
    pub objects: Option<DescribeObjects>,
    /// Whether its objects deploy others. The manifests that it returns are then read together with
    /// the objects beside its own.
    pub deploys: bool,
    /// For YAML that has no kind of any format's.
    pub documents: Option<DescribeDocuments>,
    /// For the files that it knows by their names.
    pub by_name: Option<ByName>,
    /// For the files that it knows by how they start.
    pub by_content: Option<ByContent>,
    /// For raw user data.
    pub user_data: Option<DescribeUserData>,
    /// For a template that nothing is known to read.
    pub template: Option<ReadTemplate>,
    /// For each YAML file, once it has been judged.
    pub origins: Option<TraceOrigins>,
    /// For each key that an editor offers.
    pub caveat: Option<Caveat>,
}

/// How a format finds and evaluates its [entries](Entry).
#[derive(Clone, Copy)]
pub struct ByName {
    /// Whether a file of this name is its own.
    pub owns: fn(&str) -> bool,
    /// Looks at the name and text of one of those files. Bytes that are not UTF-8 are replaced.
    pub outline: fn(&Registry, &str, &str) -> Outline,
    /// Groups all of a project's files that it owns, which come in order of name.
    pub entries: fn(&[(&str, &Outline)]) -> Vec<Entry>,
    /// Evaluates entries, each in all of its environments.
    pub describe: for<'s> fn(Context<'s>, &[&Entry]) -> Description<'s>,
}

/// How a format reads files that may be too large to hold, and that never become a source whole.
#[derive(Clone, Copy)]
pub struct ByContent {
    /// Whether a file of this name that starts with these bytes is its own. It must be quick.
    pub owns: fn(&str, &[u8]) -> bool,
    /// Describes the file of this name. If the bytes are past the limit on size they are only its
    /// start, and [`Reader::stream`](touchpaper_files::Reader::stream) gives all of it.
    pub describe: for<'s> fn(Context<'s>, &str, Vec<u8>) -> Description<'s>,
}

impl Format {
    /// A format that reads nothing.
    pub const fn new(feature: &'static str) -> Self {
        Self {
            feature,
            rules: &[],
            kinds: &[],
            objects: None,
            deploys: false,
            documents: None,
            by_name: None,
            by_content: None,
            user_data: None,
            template: None,
            origins: None,
            caveat: None,
        }
    }
}

/// The fault of needing the format that `feature` brings, for the `subject` at `span`, in a build without it.
pub(crate) fn not_built_in(feature: &str, subject: &str, span: Span) -> Fault {
    let message = format!("the format that reads {subject} is not built in");
    let help = format!("enable the `{feature}` feature of the touchpaper crate");
    Fault::new(&rules::NOT_BUILT_IN, span, message).help(help)
}

/// The formats of a build.
#[derive(Clone, Copy)]
pub struct Formats {
    /// Those that are built in, in the order in which they read.
    pub present: &'static [&'static Format],
    /// For each that is left out: its feature, and the API groups and endings of file names that it owns.
    pub absent: &'static [(&'static str, &'static [&'static str])],
}

impl Formats {
    /// Each format, in order.
    pub fn iter(self) -> impl Iterator<Item = &'static Format> + Clone {
        self.present.iter().copied()
    }

    /// Every kind of object that a format reads.
    pub fn kinds(self) -> impl Iterator<Item = Kind> + Clone {
        self.iter().flat_map(|format| format.kinds).copied()
    }

    /// Every rule that the engine or a format reports.
    pub fn rules(self) -> impl Iterator<Item = &'static Rule> {
        let own = self.iter().flat_map(|format| format.rules);
        touchpaper_fleet::rules::ALL.iter().chain(launch::RULES).chain(own).copied()
    }

    /// The position of the format that owns a file by its name.
    pub fn owner_of(self, name: &str) -> Option<usize> {
        self.iter().position(|format| format.by_name.is_some_and(|files| (files.owns)(name)))
    }

    /// The feature that would have brought a format for this API group or file name.
    pub(crate) fn absent_owner(self, name: &str) -> Option<&'static str> {
        let owns = |marks: &[&str]| marks.iter().any(|mark| name.ends_with(mark));
        self.absent.iter().find(|(_, marks)| owns(marks)).map(|(feature, _)| *feature)
    }
}

//! How a project finds what there is to evaluate, before it evaluates anything.

use std::collections::BTreeSet;

use touchpaper_fleet::EnvironmentName;

/// What a quick look at one file shows. It depends on the file's name and text alone, and should
/// stay the same under most edits: an editor plans anew whenever it changes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Whether it may have to do with Bottlerocket. If in doubt, it has.
    pub has_signs: bool,
    /// The names of the files and folders that it uses as parts, such as modules and bases.
    pub calls: Vec<String>,
    /// Whatever else its format needs to group files, such as the variables that it declares.
    pub words: Vec<String>,
}

/// Files that are evaluated together: a Terraform folder, a chart, a kustomization.
///
/// The project evaluates an entry if it, or anything that it calls, has signs. It begins with those
/// that nothing calls, and drops one whose files others have all
/// [judged](touchpaper_files::Reader::mark_judged).
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Entry {
    /// The name of its folder, or of its one file.
    pub name: String,
    /// Its own files, of which there is at least one.
    pub files: Vec<String>,
    /// Whether its own files may have to do with Bottlerocket.
    pub has_signs: bool,
    /// The files and folders that it uses. A folder has signs if anything below it has.
    pub calls: Vec<String>,
    /// Those of its calls, at any depth, that certainly lead to no signs. The project fills this in.
    pub calls_without_signs: BTreeSet<String>,
    /// If nothing that the project has surveyed gives it signs, the other calls at any depth that
    /// could. The project fills this in, and looks at them before it has the entry evaluated.
    pub unsurveyed_calls: BTreeSet<String>,
    /// The ways in which it is deployed. Those that `touchpaper.toml` names take the place of these.
    /// If there are none, its format may yet find some while it evaluates.
    pub environments: Vec<Environment>,
    /// Whether files in its folder make environments even where something else deploys it. It is
    /// then evaluated once more, with [`judged_elsewhere`](Self::judged_elsewhere).
    pub has_spare_environments: bool,
    /// The files in its folder that others have judged, if they deploy it. The project fills this in.
    pub judged_elsewhere: Option<BTreeSet<String>>,
}

/// One way in which an entry is deployed.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Environment {
    /// Its path, and the file or object that selects it.
    pub name: EnvironmentName,
    /// Its variable or values files, the later ones winning.
    pub files: Vec<String>,
}

//! What the engine returns.

use touchpaper_core::{Data, Fault, Inline, Rule, Span, Table, Target, Text, Value, limits};

use crate::{
    Delivery, Diagnostics, Digest, EnvironmentName, Fact, Image, LaunchValue, System, Visibility,
    launch::Launch,
};

/// What EKS gives a managed group's nodes unless their user data does.
const WRITTEN_BY_EKS: [&str; 5] = [
    "kubernetes.api-server",
    "kubernetes.cluster-certificate",
    "kubernetes.cluster-dns-ip",
    "kubernetes.cluster-name",
    "kubernetes.max-pods",
];

/// A node group after judging, or one alternative of one.
#[derive(Clone, Default)]
pub struct JudgedGroup {
    /// Its name.
    pub name: String,
    /// Where it is deployed.
    pub environment: Option<EnvironmentName>,
    /// Where it is described.
    pub span: Span,
    /// What launches it.
    pub launcher: &'static str,
    /// What it runs, by its image or else by its user data. Only Bottlerocket's are compiled.
    pub system: System,
    /// Its image, as the input says it.
    pub image: Image,
    /// The release and variant that it was held to.
    pub target: Target,
    /// The instance types that it names.
    pub instance_types: Vec<Text<'static>>,
    /// The conditions under which it is there at all, if they are not known.
    pub condition: Option<Digest>,
    /// If it is one of several alternatives, of which one holds: the conditions that choose it.
    pub branches: Option<Digest>,
    /// Its settings. They are empty unless the engine [keeps them](super::Engine::keeps_settings).
    pub settings: Table<'static>,
    /// The settings that reach it outside its user data, if any can.
    pub registered: Option<Table<'static>>,
    /// Its settings, printed.
    pub toml: String,
    /// All of the user's own TOML. A setting that was written elsewhere comes from the launcher.
    pub text: Option<Span>,
    /// The bytes of its user data, if it has any.
    pub bytes: Option<Digest>,
    /// What a change does to its running nodes.
    pub delivery: Delivery,
    /// Whether it is only text that was found inside something else, with no known way to a node.
    pub is_stray: bool,
    /// How much of its settings may be shown.
    pub visibility: Visibility,
    /// What is decided only at launch.
    pub launch_values: Vec<LaunchValue>,
    /// What the caller would have to supply to render it.
    pub missing_facts: Vec<Fact>,
    /// Why it is checked and compared but never printed, if that is so.
    pub not_rendered: Option<&'static str>,
    /// Whether EKS lays its user data over settings of its own.
    pub is_merged_by_eks: bool,
    /// Whether it may have more settings than are seen.
    pub has_gaps: bool,
    /// Its own faults and unknowns.
    pub diagnostics: Diagnostics,
}

impl JudgedGroup {
    /// Tells the ways apart in which one group can turn out.
    pub(super) fn outcome(&self) -> Digest {
        let registered =
            self.registered.as_ref().map(|table| Inline(&table.borrowed().into()).to_string());
        let target = format!("{:?}", self.target);
        Digest::of((
            self.system,
            self.bytes,
            registered,
            target,
            self.condition,
            self.delivery.digest(),
        ))
    }

    /// The settings that it gets only at launch, and that the inputs do not decide.
    pub fn left_to_launcher(&self) -> Vec<LaunchValue> {
        let mut left = self.launch_values.clone();
        left.extend(self.missing_facts.iter().map(|fact| LaunchValue::from(*fact)));
        if self.is_merged_by_eks {
            let unset = WRITTEN_BY_EKS.iter().filter(|path| self.settings.find(path).is_none());
            left.extend(unset.map(|path| LaunchValue::new(path, None, "EKS writes it")));
        }
        left
    }

    /// All the settings that reach it in any way, with an unknown for each that is
    /// [left to its launcher](Self::left_to_launcher).
    pub fn all_settings(&self) -> Table<'_> {
        let mut settings = self.settings.borrowed();
        let registered = self.registered.as_ref().map(Table::borrowed);
        let unknown = Value::new(Data::Unknown, Span::NONE);
        let left = self.left_to_launcher();
        for table in registered.into_iter().chain(left.iter().map(|one| one.as_table(&unknown))) {
            settings.merge(table, &mut |_, _, _| ());
        }
        settings
    }

    /// Whether the two contradict each other on the release or variant. Mere silence is no move.
    pub fn has_another_image_than(&self, other: &Self) -> bool {
        self.target.or(other.target) != other.target.or(self.target)
    }
}

/// A group but for its user data.
#[derive(Clone)]
pub(super) struct Described<'a> {
    pub(super) group: JudgedGroup,
    pub(super) launch: Launch,
    pub(super) registered: Option<Table<'a>>,
    pub(super) has_gaps: bool,
    pub(super) waived: Option<&'static Rule>,
}

/// Judged node groups, and what was found beside them.
#[derive(Default)]
#[must_use]
pub struct Judgement {
    /// The groups, those of other systems too.
    pub groups: Vec<JudgedGroup>,
    /// What belongs to no one group.
    pub diagnostics: Diagnostics,
    /// How many faults the groups have had.
    group_faults: usize,
}

impl Judgement {
    pub(super) fn push(&mut self, group: JudgedGroup) {
        self.group_faults += group.diagnostics.faults.len();
        self.groups.push(group);
    }

    /// Adds the results of a later step.
    pub fn absorb(&mut self, later: Self) {
        if !self.is_overwhelmed() {
            later.groups.into_iter().for_each(|group| self.push(group));
        }
        self.diagnostics.absorb(later.diagnostics);
    }

    /// Whether it has more faults than are ever shown.
    pub fn is_overwhelmed(&self) -> bool {
        self.group_faults > limits::FINDINGS
    }

    /// Its own diagnostics, and then each group's.
    pub fn all_diagnostics(&self) -> impl Iterator<Item = &Diagnostics> {
        [&self.diagnostics].into_iter().chain(self.groups.iter().map(|group| &group.diagnostics))
    }

    /// Every fault, in the order of [`all_diagnostics`](Self::all_diagnostics).
    pub fn faults(&self) -> impl Iterator<Item = &Fault> {
        self.all_diagnostics().flat_map(|diagnostics| &diagnostics.faults)
    }

    /// Puts what `change` returns in the place of each of its [`faults`](Self::faults).
    pub fn change_faults(&mut self, mut change: impl FnMut(Fault) -> Option<Fault>) {
        self.diagnostics.change_faults(&mut change);
        for group in &mut self.groups {
            group.diagnostics.change_faults(&mut change);
        }
    }
}

impl From<Diagnostics> for Judgement {
    fn from(diagnostics: Diagnostics) -> Self {
        Self { diagnostics, ..Self::default() }
    }
}

impl From<JudgedGroup> for Judgement {
    fn from(group: JudgedGroup) -> Self {
        let mut judgement = Self::default();
        judgement.push(group);
        judgement
    }
}

//! Describes a node group once for each way that its undecided conditions can turn out.

use std::collections::HashMap;

use touchpaper_core::{Fault, Fingerprint, Span};
use touchpaper_fleet::{Digest, Image, NodeGroup, System, launch::ClusterDetails};
use touchpaper_lang_terraform::{Alternative, Shape, Term};
use touchpaper_syntax::template::Condition;

use crate::{
    search::{Existence, Search},
    terms::{Arguments, has_content, looks_like_settings},
};

/// How many conditions on the image are taken apart. Each doubles the cases.
const MOST_IMAGE_CONDITIONS: usize = 3;
/// With more branches than this, labels and taints are unknown wherever the branches differ.
const MOST_REGISTRATIONS: usize = 4;

/// Conditions that are taken to hold.
#[derive(Clone)]
pub(crate) struct Case(Vec<Condition>);

/// The arguments whose conditions make cases.
pub(crate) struct Choices<'a, 's> {
    pub(crate) user_data: Option<&'a Term<'s>>,
    /// Those that choose the image, or the system that the user data is made for.
    pub(crate) image: Vec<&'a Term<'s>>,
    /// Labels and taints.
    pub(crate) registered: Vec<&'a Term<'s>>,
    /// Its block device mappings.
    pub(crate) disks: Option<&'a Term<'s>>,
    /// The size of all the group's arguments.
    pub(crate) size: usize,
}

/// Describes the group in one case.
pub(crate) type Describe<'d, 'm, 's> =
    &'d mut dyn FnMut(&mut Search<'m, 's>, &Case) -> NodeGroup<'s>;

impl Case {
    pub(crate) fn of(existence: &Existence) -> Self {
        Self(existence.conditions.clone())
    }

    fn and(&self, more: &[Condition]) -> Self {
        Self([&self.0, more].concat())
    }

    pub(crate) fn narrow<'s>(&self, term: &Term<'s>) -> Term<'s> {
        self.0.iter().fold(term.clone(), |term, holds| term.assuming(holds))
    }

    pub(crate) fn narrow_all<'s>(&self, given: &Arguments<'s>) -> Arguments<'s> {
        let mut given = given.clone();
        given.0.fields.values_mut().for_each(|field| field.value = self.narrow(&field.value));
        given
    }

    /// A case for each branch of `term`.
    fn split_by_branches(&self, term: &Term<'_>) -> Vec<Self> {
        self.narrow(term).alternatives().iter().map(|branch| self.and(&branch.conditions)).collect()
    }

    /// Two cases, if one condition decides all of `term`.
    fn split_if_one_decides(self, term: &Term<'_>) -> Vec<Self> {
        let cases = self.clone().split_within(term, 1);
        if cases.iter().all(|case| case.narrow(term).conditions().is_empty()) {
            cases
        } else {
            vec![self]
        }
    }

    /// A case for each outcome of the conditions at any depth of `term`.
    fn split_within(self, term: &Term<'_>, conditions_left: usize) -> Vec<Self> {
        match self.narrow(term).conditions().into_iter().next() {
            Some(test) if conditions_left > 0 => [test.clone(), test.negate()]
                .into_iter()
                .flat_map(|holds| self.and(&[holds]).split_within(term, conditions_left - 1))
                .collect(),
            _ => vec![self],
        }
    }
}

/// Adds the group in each of its cases.
pub(crate) fn add_each<'m, 's>(
    search: &mut Search<'m, 's>,
    existence: &Existence,
    choices: &Choices<'_, 's>,
    describe: Describe<'_, 'm, 's>,
) {
    let Some(mut groups) = describe_each(search, existence, choices, describe) else { return };
    if let [only] = &mut groups[..] {
        only.1.0.clear();
    }
    for (mut group, case) in groups {
        let conditions = case.0.iter().map(Digest::of_condition);
        group.branches = conditions.chain(group.branches).reduce(Digest::and);
        search.add_group(group, existence);
    }
}

fn describe_each<'m, 's>(
    search: &mut Search<'m, 's>,
    existence: &Existence,
    choices: &Choices<'_, 's>,
    describe: Describe<'_, 'm, 's>,
) -> Option<Vec<(NodeGroup<'s>, Case)>> {
    let image = Shape::List(choices.image.iter().copied().cloned().collect());
    let image = search.evaluator.make(image, Span::NONE, Vec::new());
    let user_data = choices.user_data.cloned().unwrap_or(Term::leaf(Shape::Null, image.span));
    let afford = |search: &mut Search<'m, 's>, case: &Case| {
        search.evaluator.afford(choices.size.saturating_mul(1 + case.0.len())).then_some(())
    };

    let mut starts = vec![Case::of(existence)];
    afford(search, &starts[0])?;
    for term in &choices.registered {
        let split: Vec<_> = starts.iter().flat_map(|case| case.split_by_branches(term)).collect();
        if split.len() <= MOST_REGISTRATIONS {
            starts = split;
        }
    }
    // Any other doubt may be tied to the disks' condition in ways that are not seen.
    let is_settled = |term: &Term<'s>| term.conditions().is_empty() && !is_a_default(term);
    if let Some(disks) = choices
        .disks
        .filter(|_| is_settled(&user_data) && choices.image.iter().all(|own| is_settled(own)))
    {
        starts = starts.into_iter().flat_map(|case| case.split_if_one_decides(disks)).collect();
    }
    let mut all = Vec::new();
    for start in starts {
        for text in start.narrow(&user_data).alternatives_beside(&image) {
            let with_text = start.and(&text.conditions);
            afford(search, &with_text)?;
            let (mut groups, mut cases) = (Vec::new(), Vec::new());
            for case in with_text.split_within(&image, MOST_IMAGE_CONDITIONS) {
                afford(search, &case)?;
                groups.push(describe(search, &case));
                cases.push(case);
            }
            keep_what_is_certain(search, &mut groups, &text, choices);
            all.extend(groups.into_iter().zip(cases));
        }
    }
    Some(all)
}

fn is_a_default(term: &Term<'_>) -> bool {
    term.alternatives().iter().any(|branch| branch.is_default)
}

/// `groups` get one `text`, and differ by conditions on their image. Those may be tied to the text's
/// in ways that are not seen, so no fault may rest on one of them.
fn keep_what_is_certain<'s>(
    search: &Search<'_, 's>,
    groups: &mut [NodeGroup<'s>],
    text: &Alternative<'s>,
    choices: &Choices<'_, 's>,
) {
    let is_ours = |group: &NodeGroup<'_>| group.image.system == System::Bottlerocket;
    // The text's condition may well ask whether a default was replaced.

    let may_be_other = !groups.iter().all(is_ours)
        || text.is_conditional() && choices.image.iter().any(|own| is_a_default(own));
    let is_foreign =
        has_content(&text.term) && !looks_like_settings(search.cx.registry, &text.term, true);
    let common =
        groups.iter().filter(|group| is_ours(group)).map(|own| own.image).reduce(Image::common);
    let always_lacks_details = groups
        .iter()
        .all(|group| matches!(group.launch.cluster_details, ClusterDetails::Missing(_)));
    let system_of_text =
        |group: &NodeGroup<'_>| group.launch.made_for.as_ref().map(|made| made.system);
    let is_made_alike =
        groups.windows(2).all(|pair| system_of_text(&pair[0]) == system_of_text(&pair[1]));
    let identity = |fault: &Fault| (fault.code(), fault.span());
    let mut counts = HashMap::<_, usize>::new();
    for fault in groups.iter().flat_map(|group| &group.diagnostics.faults) {
        *counts.entry(identity(fault)).or_default() += 1;
    }

    let cases = groups.len();
    for group in groups {
        group.diagnostics.faults.retain(|fault| counts[&identity(fault)] >= cases);
        group.launch.made_for.take_if(|_| !is_made_alike);
        if !always_lacks_details && let ClusterDetails::Missing(_) = group.launch.cluster_details {
            group.launch.cluster_details = ClusterDetails::Unknown;
        }
        if let Some(common) = common.filter(|_| is_ours(group)) {
            group.image = Image { span: group.image.span, ..common };
            if is_foreign && may_be_other {
                group.image.system = System::Unknown;
            }
        }
        if text.is_default {
            group.branches = Some(Digest::unknown(Fingerprint::of("a default")));
        }
    }
}

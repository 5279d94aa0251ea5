//! Hardening: holds what a node will really have to a level of the CIS benchmarks.

mod controls;
mod demands;
mod level;

pub use level::Profile;

use touchpaper_core::{
    Effective, Fault, Registry, Rule, Span, Stage, Unknown, defaults::Provenance,
};
use touchpaper_fleet::{Diagnostics, JudgedGroup, System, Visibility};

use controls::Control;
use demands::Demand;

pub(crate) static CONTROL_FAILS: Rule = Rule::error(
    "cis-control",
    Stage::Node,
    "The node's settings, defaults included, fail a control of the profile that you asked for. Only \
     the controls that settings decide are checked, so a pass says nothing of the others.",
)
.examples(
    "[settings.kernel.sysctl]\n\"fs.suid_dumpable\" = \"2\"\n",
    "[settings.kernel.sysctl]\n\"fs.suid_dumpable\" = \"0\"\n",
)
.with_flags("--profile cis-1");

impl Profile {
    /// The controls that `group` fails, or that an unknown decides. It must have kept its settings.
    pub(crate) fn check(self, registry: &Registry, group: &JudgedGroup) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        if group.system != System::Bottlerocket || group.visibility == Visibility::Unseen {
            return diagnostics;
        }
        diagnostics.note(self.left_to_a_running_node());
        let settings = group.all_settings();
        let node = Effective::new(registry, &settings, group.target);
        let has_errors = group.diagnostics.faults.iter().any(Fault::is_error);
        for control in controls::ALL.iter().filter(|control| control.level <= self) {
            match judge(control, &node, group) {
                Verdict::Passes => {}
                Verdict::Fails(fault) => diagnostics.report(*fault),
                // A value that is refused has been reported already.
                Verdict::Undecided(_) if has_errors => {}
                Verdict::Undecided(span) => {
                    diagnostics.unknowns.push(Unknown::new(span, control.undecided));
                }
            }
        }
        diagnostics.in_environment(group.environment.as_ref())
    }

    fn left_to_a_running_node(self) -> &'static str {
        match self {
            Self::Cis1 => {
                "only the CIS controls that settings decide are checked; the others need a running \
                 node, with `apiclient report cis` and `apiclient report cis-k8s`"
            }
            Self::Cis2 => {
                "only the CIS controls that settings decide are checked; the others, such as the \
                 firewall of 3.4.1 and 3.4.2, need a running node, with `apiclient report cis -l 2` \
                 and `apiclient report cis-k8s`"
            }
        }
    }
}

enum Verdict {
    Passes,
    Fails(Box<Fault>),
    Undecided(Span),
}

fn judge(control: &Control, node: &Effective<'_>, group: &JudgedGroup) -> Verdict {
    let images = || node.images().iter();
    if group.target.release() < control.since || !images().any(|one| one.is(control.variants)) {
        return Verdict::Passes;
    }
    let (mut unmet, mut undecided) = (Vec::new(), None);
    for demand in control.test.demands(node) {
        // Lines that are not seen may set what the others leave unset.
        let may_be_supplied = group.has_gaps && demand.found.provenance != Provenance::Written;
        match demand.is_met {
            Some(true) => {}
            Some(false) if !may_be_supplied => unmet.push(demand),
            _ => undecided = Some(demand.found.span.or(group.span)),
        }
    }
    if !unmet.is_empty() {
        return Verdict::Fails(Box::new(failure(control, &unmet, group)));
    }
    undecided.map_or(Verdict::Passes, Verdict::Undecided)
}

/// The fault of `control`, whose `unmet` demands all lie in one table.
fn failure(control: &Control, unmet: &[Demand<'_>], group: &JudgedGroup) -> Fault {
    let written = unmet.iter().find(|demand| demand.found.provenance == Provenance::Written);
    let first = written.unwrap_or(&unmet[0]);
    let cause = match (written, unmet.len()) {
        (Some(_), _) => format!("this value of `{}`", first.found.key),
        (None, 1) => format!("the default of `{}`", first.found.key),
        (None, count) => format!("the defaults of {count} settings"),
    };
    let message = format!("{} fails with {cause}", control.name);
    let lines: Vec<_> = unmet.iter().map(|demand| format!("`{}`", demand.mending)).collect();
    let help = format!(
        "{}set {} under [{}]",
        first.precondition.unwrap_or_default(),
        lines.join(", "),
        first.table
    );
    let span = first.found.span.or(group.span);
    Fault::new(&CONTROL_FAILS, span, message).key(first.found.key.clone()).help(help)
}

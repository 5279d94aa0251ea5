//! A class and a pool that deliver a node group's settings. What is written is read back as Karpenter
//! would read it, so that no setting is lost without a finding.

use std::{collections::HashSet, fmt};

use touchpaper_core::{Entry, Fault, Finding, Inline, Shown, Span, Table, Value, Variants, dotted};
use touchpaper_fleet::{JudgedGroup, launch::CLUSTER_KEYS};
use touchpaper_format_karpenter::{DROPS, LEFT_TO_USER, REFUSES, write};
use touchpaper_strings::{duration::go_duration, kubernetes::is_dns_subdomain};

use crate::{
    Compiler, Error, Input, Inspection, Node, Report, Severity, compiler::Detail,
    render::renderable,
};

/// An EC2NodeClass and a NodePool for each node group. `Debug` does not show them, since they may hold secrets.
#[derive(Clone)]
pub struct KarpenterManifests {
    yaml: String,
    report: Report,
}

impl Compiler {
    /// For each node group of `inputs`, a class and a pool with each setting where Karpenter honours it.
    ///
    /// # Errors
    ///
    /// As for [`render`](Self::render), and if Karpenter would drop or refuse a setting.
    pub fn render_for_karpenter(
        &self,
        inputs: impl IntoIterator<Item = Input>,
    ) -> Result<KarpenterManifests, Error> {
        let inspection = self.with_detail(Detail::PRINTED).inspect_inputs(inputs);
        KarpenterManifests::of(inspection, |_| Ok(self.clone()))
    }
}

impl KarpenterManifests {
    /// `compiler_for` gives the compiler with the configuration that holds for a group.
    pub(crate) fn of(
        inspection: Inspection,
        compiler_for: impl Fn(&Node) -> Result<Compiler, Error>,
    ) -> Result<Self, Error> {
        // Karpenter supplies the cluster's details, so no fact is lacking.
        let (nodes, mut report) = renderable(inspection, |_| false)?;
        let (mut documents, mut names) = (Vec::new(), HashSet::new());
        for node in &nodes {
            let (group, compiler) = (node.group(), compiler_for(node)?);
            let mut settings = group.settings.borrowed();
            if let Some(registered) = &group.registered {
                settings.merge(registered.borrowed(), &mut |_, _, _| ());
            }
            let yaml = write(&group.name, group.target, settings.clone(), |rest| {
                let rest = touchpaper_core::Node::new(group.span, rest);
                rest.compile(compiler.registry(), node.sources(), group.target, Default::default())
                    .toml
            });
            let faults = match check_group(group, names.insert(&group.name)) {
                Some(fault) => vec![fault],
                None => read_back(&compiler, node, &settings, &yaml),
            };
            report.findings.extend(node.sources().locate(faults));
            if CLUSTER_KEYS.iter().any(|key| settings.find(&format!("kubernetes.{key}")).is_some())
            {
                report.notes.push(
                    "the cluster's name, endpoint and CA are left out: Karpenter writes its own"
                        .into(),
                );
            }
            documents.push(yaml);
        }
        if !report.findings.iter().any(Finding::is_error) {
            report.notes.push(format!("add to each class: `{}`", LEFT_TO_USER.join("`, `")));
        }
        report.put_in_order();
        if report.findings.iter().any(Finding::is_error) {
            return Err(Error::Invalid(report.into()));
        }
        Ok(Self { yaml: documents.join("---\n"), report })
    }

    /// All of the objects, as YAML documents.
    pub fn as_yaml(&self) -> &str {
        &self.yaml
    }

    /// The warnings and notes.
    pub fn report(&self) -> &Report {
        &self.report
    }
}

impl fmt::Debug for KarpenterManifests {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("KarpenterManifests").finish_non_exhaustive()
    }
}

/// Why no class and pool can stand for `group`, whatever its settings.
fn check_group(group: &JudgedGroup, has_own_name: bool) -> Option<Fault> {
    let name = Shown(&group.name);
    let (message, help) = if !group.target.variants().overlaps(Variants::EKS) {
        (
            format!("Karpenter does not launch {}", group.target.variant()),
            "choose an `aws-k8s` variant",
        )
    } else if !is_dns_subdomain(&group.name) {
        (format!("{name} cannot name a class or a pool"), "use lower-case letters, digits and `-`")
    } else if !has_own_name {
        (format!("several node groups are named {name}"), "rename one, or render them apart")
    } else {
        return None;
    };
    Some(Fault::new(&REFUSES, group.span, message).help(help))
}

/// What Karpenter would make of `yaml`, said at the places where `settings` are written.
fn read_back(compiler: &Compiler, node: &Node, settings: &Table<'_>, yaml: &str) -> Vec<Fault> {
    let mut compiler = compiler.with_detail(Detail::PRINTED);
    (compiler.node, compiler.environment) = (None, None);
    let back = compiler.inspect_inputs([Input::new("karpenter.yaml", yaml)]);
    let nothing = Table::default();
    let delivered = back.nodes.first().map_or(&nothing, |node| &node.group().settings);
    let mut own = Vec::new();
    list(settings, Some(delivered), &mut vec!["settings"], &mut own);

    let known: HashSet<_> =
        node.findings().map(|finding| (finding.code(), finding.key())).collect();
    let (mut faults, mut explained) = (Vec::new(), HashSet::new());
    for finding in &back.report.findings {
        let key = finding.key().unwrap_or_default();
        let within: Vec<_> = own.iter().filter(|setting| lies_within(&setting.key, key)).collect();
        let is_fatal = finding.is_error() || within.iter().any(|setting| setting.is_lost);
        if is_fatal || !known.contains(&(finding.code(), finding.key())) {
            explained.extend(within.iter().map(|setting| &setting.key));
            let span = within.first().map_or(node.group().span, |setting| setting.span);
            let severity = if is_fatal { Severity::Error } else { Severity::Warning };
            let fault =
                Fault::new(finding.rule(), span, finding.message()).key(key).severity(severity);
            faults.push(finding.help().into_iter().fold(fault, Fault::help));
        }
    }
    let lost = own.iter().filter(|setting| setting.is_lost && !explained.contains(&setting.key));
    faults.extend(lost.map(|Setting { key, span, .. }| {
        let fault = Fault::new(
            &DROPS,
            *span,
            format!("Karpenter would not deliver `{key}` as it is set here"),
        );
        fault.key(key).severity(Severity::Error).help("remove it")
    }));
    faults
}

/// A value that is not a table.
struct Setting {
    key: String,
    span: Span,
    is_lost: bool,
}

fn list<'t>(
    own: &'t Table<'_>,
    delivered: Option<&Table<'_>>,
    path: &mut Vec<&'t str>,
    all: &mut Vec<Setting>,
) {
    let is_left_to_karpenter = |entry: &Entry<'_>, path: &[&str]| {
        path == ["settings", "kubernetes"] && CLUSTER_KEYS.contains(&entry.key().as_str())
    };
    for entry in own {
        if is_left_to_karpenter(entry, path) {
            continue;
        }
        let theirs = delivered.and_then(|table| table.get(entry.key().as_str()));
        path.push(entry.key().as_str());
        match entry.value().as_table() {
            Some(table) => list(table, theirs.and_then(Value::as_table), path, all),
            None => all.push(Setting {
                key: dotted(path.iter().copied()),
                span: entry.key().span(),
                is_lost: theirs
                    .is_none_or(|theirs| !spellings(entry.value()).is_subset(&spellings(theirs))),
            }),
        }
        path.pop();
    }
}

/// Karpenter writes some numbers as strings, a list of one as its item, and a duration as Go does.
fn spellings(value: &Value<'_>) -> HashSet<String> {
    let spell = |item: &Value<'_>| {
        let text = item.as_str().map_or_else(|| Inline(item).to_string(), str::to_owned);
        go_duration(&text).unwrap_or(text)
    };
    value.items().iter().map(spell).collect()
}

fn lies_within(key: &str, outer: &str) -> bool {
    key.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}

//! A Cluster: its provider, its groups, and the objects that they refer to.

use touchpaper_core::{Fault, Shown, Text, Unknown, Value, rules};
use touchpaper_fleet::{Diagnostics, Digest, System, rules::UNRESOLVED_REFERENCE};
use touchpaper_format::{
    Context, ObjectName,
    manifest::{Fields, Map, unknown_beside},
};

use crate::{
    decoding,
    group::{Duty, Group, Reference},
    objects::{Found, Missing, Objects, Spares},
    provider::{LAST_ON_TINKERBELL, Provider},
};

const WORKERS: &str = "workerNodeGroupConfigurations";

pub(crate) struct Cluster<'a> {
    pub(crate) found: Found<'a>,
    pub(crate) provider: Provider,
    /// Bottlerocket if any machine config says so, and unknown if none is at hand to say.
    pub(crate) os: System,
    pub(crate) datacenter: Option<Reference<'a>>,
    pub(crate) groups: Vec<Group<'a>>,
    /// What is wrong with its fields. None of it is said of a cluster that runs something else.
    pub(crate) diagnostics: Diagnostics,
}

impl<'a> Cluster<'a> {
    /// # Errors
    ///
    /// If its provider is not one of ours. There may be nothing to say about that.
    pub(crate) fn read(
        cx: Context<'_>,
        objects: &Objects<'a>,
        found: Found<'a>,
    ) -> Result<Self, Diagnostics> {
        let (provider, spec) = (provider_of(cx, found)?, found.spec());
        let mut reader = Reader { fields: decoding::reader(cx), objects, found };
        let datacenter =
            reader.reference(spec, "spec", "datacenterRef", provider.datacenter_kind());

        let mut groups = Vec::new();
        for (field, duty) in [
            ("controlPlaneConfiguration", Duty::ControlPlane),
            ("externalEtcdConfiguration", Duty::Etcd),
        ] {
            let entry = reader.fields.map(spec, field);
            groups.extend(reader.group(provider, duty, entry, format!("spec.{field}")));
        }
        for (index, item) in reader.fields.list(spec, WORKERS).iter().enumerate() {
            let entry = reader.fields.as_map(WORKERS, item);
            let path = format!("spec.{WORKERS}[{index}]");
            if let Some(mut group) = reader.group(provider, Duty::Workers, entry, path) {
                let default = (index == 0).then(|| Text::new("md-0", entry.span()));
                group.name = reader.fields.text(entry, "name").or(default);
                groups.push(group);
            }
        }

        let mut diagnostics = reader.fields.finish("", found.object.value);
        let its_datacenter = datacenter.as_ref().and_then(|reference| reference.target.ok());
        for found in its_datacenter.into_iter().chain([found]) {
            diagnostics.absorb(found.unknown_fields.clone());
        }
        let mut cluster =
            Self { found, provider, os: System::Unknown, datacenter, groups, diagnostics };
        cluster.os = cluster.find_os();
        Ok(cluster)
    }

    fn find_os(&self) -> System {
        let some_run =
            |os| self.groups.iter().filter_map(Group::machine).any(|machine| machine.os() == os);
        let is_too_new = |group: &Group<'a>| self.is_too_new_for_tinkerbell(group);
        if some_run(System::Bottlerocket) {
            System::Bottlerocket
        } else if some_run(System::Other) || self.groups.first().is_some_and(is_too_new) {
            System::Other
        } else {
            System::Unknown
        }
    }

    fn references(&self) -> impl Iterator<Item = &Reference<'a>> {
        let machine_configs = self.groups.iter().filter_map(|group| group.machine_config.as_ref());
        self.datacenter.iter().chain(machine_configs)
    }

    /// The position of each object that it uses.
    pub(crate) fn positions_used(&self) -> impl Iterator<Item = usize> {
        self.references().filter_map(|reference| Some(reference.target.ok()?.position))
    }

    pub(crate) fn with_duty(&self, duty: Duty) -> impl Iterator<Item = &Group<'a>> {
        self.groups.iter().filter(move |group| group.duty == duty)
    }

    /// Its text counts as written: upstream quotes a bare `1.30` before it parses.
    pub(crate) fn kubernetes_version(&self, group: &Group<'a>) -> Option<&'a Value<'a>> {
        group.entry.get("kubernetesVersion").or(self.found.spec().get("kubernetesVersion"))
    }

    pub(crate) fn kubernetes_minor(&self, group: &Group<'a>) -> Option<u16> {
        self.kubernetes_version(group)?.as_str()?.strip_prefix("1.")?.parse().ok()
    }

    pub(crate) fn is_too_new_for_tinkerbell(&self, group: &Group<'a>) -> bool {
        self.provider == Provider::Tinkerbell
            && self.kubernetes_minor(group).is_some_and(|minor| minor > LAST_ON_TINKERBELL)
    }

    /// Lists the objects that it lacks, and asks for them.
    pub(crate) fn report_missing(&self, cx: Context<'_>, spares: &Spares<'_>) -> Diagnostics {
        let (object, mut diagnostics) = (self.found.object, Diagnostics::default());
        for reference in self.references() {
            let Err(missing) = reference.target else { continue };
            if !object.is_patch {
                cx.references.want(object.reference_to(reference.wanted.clone()));
            }
            // An unused object of that kind in the same file shows that the name is a slip.
            let is_certain = !object.has_gaps && reference.written.known().is_some();
            let spare = spares.get(&(object.file_name, reference.wanted.kind));
            let reason = match (spare.filter(|_| is_certain), missing) {
                _ if self.os == System::Other => continue,
                (Some(spare), Missing::Absent) => {
                    let help = format!("did you mean {}, which nothing uses?", Shown(spare));
                    diagnostics.report(
                        unresolved(reference).help(help).suggest(reference.written.as_str(), spare),
                    );
                    continue;
                }
                (_, Missing::Absent) => {
                    "the object that this names is not among the files, so what it gives the nodes is not known"
                }
                (_, Missing::Ambiguous) => {
                    "several files have an object of this name, and none is nearer than the rest"
                }
            };
            let name = Digest::of_text(cx.sources, &reference.written).fingerprint();
            diagnostics
                .unknowns
                .push(Unknown::new(reference.written.span(), reason).computed_from(name));
        }
        diagnostics
    }
}

/// The fault of needing what `reference` does not lead to.
pub(crate) fn unresolved(reference: &Reference<'_>) -> Fault {
    let (kind, name) = (reference.wanted.kind, Shown(&reference.wanted.name));
    let how_many = match reference.target {
        Err(Missing::Ambiguous) => "more than one",
        _ => "no",
    };
    let message = format!("there is {how_many} {kind} {name} among the files");
    Fault::new(&UNRESOLVED_REFERENCE, reference.written.span(), message)
        .key(reference.path.as_str())
        .help("correct the name, or give the one file that describes it")
}

fn provider_of(cx: Context<'_>, cluster: Found<'_>) -> Result<Provider, Diagnostics> {
    let kind_at = |path| cluster.object.value.find(path).and_then(Value::as_str);
    let datacenter = kind_at("spec.datacenterRef.kind");
    let machine = kind_at("spec.controlPlaneConfiguration.machineGroupRef.kind");
    let provider =
        datacenter.and_then(Provider::of_datacenter).or(machine.and_then(Provider::of_machine));
    provider.ok_or_else(|| {
        let mut diagnostics = Diagnostics::default();
        if datacenter.or(machine).is_none() {
            let reason = "this Cluster names no provider, so it is not known what its nodes run";
            let object = cluster.object;
            diagnostics.unknowns.push(unknown_beside(
                cx.sources,
                object.value,
                object.span(),
                reason,
            ));
        }
        diagnostics
    })
}

struct Reader<'r, 'a> {
    fields: Fields<'r>,
    objects: &'r Objects<'a>,
    found: Found<'a>,
}

impl<'a> Reader<'_, 'a> {
    fn group(
        &mut self,
        provider: Provider,
        duty: Duty,
        entry: Map<'a>,
        path: String,
    ) -> Option<Group<'a>> {
        entry.0?;
        let machine_config =
            self.reference(entry, &path, "machineGroupRef", provider.machine_kind());
        Some(Group { duty, entry, path, name: None, machine_config })
    }

    /// The reference under `field` of `parent`, which lies at `path`. It must be to a `kind`.
    fn reference(
        &mut self,
        parent: Map<'a>,
        path: &str,
        field: &str,
        kind: &'static str,
    ) -> Option<Reference<'a>> {
        if parent.get(field).is_none() {
            self.fields.missing(parent, field);
        }
        let map = self.fields.map(parent, field);
        if let Some(value) = map.get("kind")
            && let Some(written) = value.as_str().filter(|written| *written != kind)
        {
            let message =
                format!("{} is not the kind that this provider takes here", Shown(written));
            let fault = Fault::at(&rules::INVALID_FIELD, value, message);
            self.fields.report(fault.help(format!("write `{kind}`")));
        }
        // Read as written, as the name of the object that it leads to is.
        let Some(written) = map.get("name").and_then(Value::as_text) else {
            self.fields.missing(map, "name");
            return None;
        };
        let wanted = ObjectName { kind, name: written.as_str().to_owned() };
        let target = self.objects.find(self.found.object, &wanted);
        if let Ok(target) = target {
            self.fields
                .diagnostics
                .faults
                .extend(target.check_namespace(self.found.object, &written));
        }
        Some(Reference { wanted, written, path: format!("{path}.{field}.name"), target })
    }
}

//! A class's EBS volumes, and the command that RAID0 adds for its local disks.

use touchpaper_core::{Fault, Release, Span, Table, Value};
use touchpaper_fleet::{
    launch::{Disk, DiskSize, Disks},
    rules::NO_EFFECT,
};
use touchpaper_format::manifest::{Fields, Map};
use touchpaper_kubernetes::Quantity;

use crate::{
    image::Selection,
    release::{Change, Karpenter, upgrade_for},
    rules::{SOCI_ON_EBS, WRONG_ROOT_VOLUME},
};

pub(crate) const RAID0_COMMAND: &str = "000-mount-instance-storage";
const POLICY: &str = "instanceStorePolicy";
const FIXED_DIRECTORIES: [&str; 3] = ["/var/lib/containerd", "/var/lib/kubelet", "/var/log/pods"];
const SOCI_DIRECTORY: &str = "/var/lib/soci-snapshotter";
const FIRST_WITH_SOCI: Release = Release::new(1, 44, 0);

fn mappings(spec: Map<'_>) -> &[Value<'_>] {
    spec.get("blockDeviceMappings").and_then(Value::as_list).unwrap_or_default()
}

pub(crate) fn disks(spec: Map<'_>) -> Disks {
    let mut mappings: Vec<_> = mappings(spec).iter().map(disk).collect();
    // With RAID0, or a placeholder that may be that, the data goes to the local disks.
    if let Some(policy) = spec.get(POLICY) {
        mappings.push(Disk { device: None, size: DiskSize::Unset, span: policy.span() });
    }
    Disks { field: "spec.blockDeviceMappings".into(), mappings }
}

fn disk(mapping: &Value<'_>) -> Disk {
    let name = mapping.get("deviceName");
    let size = match mapping.find("ebs.volumeSize").and_then(Value::as_text) {
        None => DiskSize::Unset,
        Some(size) => match size.known() {
            Some(text) => gibibytes(text).map_or(DiskSize::Unset, DiskSize::Gibibytes),
            None => DiskSize::Unknown(size.span()),
        },
    };
    let device = name.and_then(Value::as_str).map(str::to_owned);
    Disk { device, size, span: name.unwrap_or(mapping).span() }
}

/// Karpenter rounds up.
fn gibibytes(size: &str) -> Option<u64> {
    Quantity::parse(size)?.bytes()?.div_ceil(1 << 30).try_into().ok()
}

pub(crate) fn check_root_volume(fields: &mut Fields<'_>, spec: Map<'_>) {
    let is_data = |disk: &Disk| disk.device.as_ref().is_none_or(|name| name.ends_with("xvdb"));
    let data_size = mappings(spec).iter().map(disk).find(is_data).map(|disk| disk.size);
    if spec.get(POLICY).is_some() || matches!(data_size, Some(DiskSize::Unknown(_))) {
        return;
    }
    for mapping in mappings(spec).iter().filter(|mapping| mapping.as_table().is_some()) {
        let (own, mapping) = (disk(mapping), Map(Some(mapping)));
        if let DiskSize::Gibibytes(size) = own.size
            && !is_data(&own)
            && data_size != Some(own.size)
            && let Some((true, _)) = fields.boolean(mapping, "rootVolume")
            && let Some(flag) = mapping.entry("rootVolume")
        {
            let message = format!(
                "with `rootVolume` here, Karpenter plans with {size} GiB of ephemeral storage, but pods use `/dev/xvdb`"
            );
            let help = "remove it, or set it on the mapping for `/dev/xvdb`";
            fields.report(Fault::at_key(&WRONG_ROOT_VOLUME, flag, message).help(help));
        }
    }
}

/// The bootstrap command that `instanceStorePolicy: RAID0` adds.
pub(crate) struct Raid0 {
    pub(crate) policy: Span,
    release: Option<Release>,
    binds_by_default: bool,
    names_directories: bool,
}

impl Raid0 {
    pub(crate) fn of(
        fields: &mut Fields<'_>,
        spec: Map<'_>,
        karpenter: Karpenter,
        image: &Selection,
    ) -> Option<Self> {
        let policy = spec.get(POLICY).filter(|policy| policy.as_str() == Some("RAID0"))?;
        if !karpenter.has(Change::BootstrapCommands) {
            let message = format!(
                "{karpenter} counts the local disks, but does not have a Bottlerocket node use them"
            );
            let help = upgrade_for(Change::BootstrapCommands);
            fields.report(Fault::at(&NO_EFFECT, policy, message).help(help));
            return None;
        }
        let names_directories = !(image.binds_by_default && karpenter.has(Change::ShortBind));
        let Selection { release, binds_by_default, .. } = *image;
        Some(Self { policy: policy.span(), release, binds_by_default, names_directories })
    }

    pub(crate) fn command(&self, span: Span) -> Table<'static> {
        let storage = |arguments: &[&'static str]| {
            Value::list(["apiclient", "ephemeral-storage"].iter().chain(arguments).copied())
        };
        let mut bind = vec!["bind"];
        if self.names_directories {
            bind.push("--dirs");
            bind.extend(FIXED_DIRECTORIES);
        }
        let fields = [
            ("commands", Some(Value::list([storage(&["init"]), storage(&bind)]))),
            ("essential", Some(true.into())),
            ("mode", Some("always".into())),
        ];
        Table::of(span, fields)
    }

    /// `settings` are the user's own.
    pub(crate) fn check_snapshotter(&self, settings: &Table<'_>) -> Option<Fault> {
        let snapshotter = settings.find("container-runtime.snapshotter")?;
        let is_left_behind = snapshotter.as_str() == Some("soci")
            && self.names_directories
            && self.release >= Some(FIRST_WITH_SOCI)
            // Otherwise the release is a placeholder.
            && (self.binds_by_default || self.release < Some(Release::LATEST))
            && !settings.get("bootstrap-commands").is_some_and(may_bind_soci);
        is_left_behind.then(|| {
            let message = "RAID0 binds three fixed directories here, so `soci` keeps its layers on the EBS volume";
            let help = format!("pin Bottlerocket 1.46.0 or later, and {}", upgrade_for(Change::ShortBind));
            Fault::new(&SOCI_ON_EBS, snapshotter.span(), message)
                .key("settings.container-runtime.snapshotter")
                .help(help)
                .if_complete()
        })
    }
}

/// Whether one of the user's own commands may move the snapshotter's directory.
fn may_bind_soci(entries: &Value<'_>) -> bool {
    let mut commands =
        entries.entries().filter_map(|entry| entry.value().get("commands")).flat_map(Value::items);
    commands.any(|command| {
        let is_soci =
            |word: &Value<'_>| word.as_str().is_none_or(|word| word.starts_with(SOCI_DIRECTORY));
        command.items().iter().any(is_soci)
            || command.items().last().and_then(Value::as_str) == Some("bind")
    })
}

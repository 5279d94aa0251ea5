//! An image on AWS has two volumes, and only the second needs room.

use touchpaper_core::{Fault, Rule, Shown, Span, Stage, Target, Variants};

use crate::{Diagnostics, node_class};

pub(super) static SIZE_ON_OS_VOLUME: Rule = Rule::warning(
    "size-on-os-volume",
    Stage::Node,
    "The disk size is given to `/dev/xvda`, as for Amazon Linux, and `/dev/xvdb` is not mapped. On \
     Bottlerocket the first holds only the OS. Images, logs and pods' scratch space are on the second, \
     which stays at about 20 GiB, so the node joins and later evicts pods for lack of disk.",
)
.examples(
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n",
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvda, ebs: {volumeSize: 100Gi}}\n"
    ),
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n",
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}\n"
    ),
)
.in_file("nodeclass.yaml");

pub(super) static OS_VOLUME_TOO_SMALL: Rule = Rule::error(
    "os-volume-too-small",
    Stage::Delivery,
    "`/dev/xvda` is smaller than the image's own volume, so EC2 refuses to launch. That volume has \
     2 GiB, and 4 GiB on NVIDIA variants. For Kubernetes 1.37 and later those have 6 GiB.",
)
.examples(
    node_class!(
        "  amiSelectorTerms: [{name: bottlerocket-aws-k8s-1.33-nvidia-x86_64-*}]\n  amiFamily: Bottlerocket\n",
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvda, ebs: {volumeSize: 2Gi}}\n"
    ),
    node_class!(
        "  amiSelectorTerms: [{name: bottlerocket-aws-k8s-1.33-nvidia-x86_64-*}]\n  amiFamily: Bottlerocket\n",
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvda, ebs: {volumeSize: 4Gi}}\n"
    ),
)
.in_file("nodeclass.yaml");

pub(super) static INVALID_DEVICE_NAME: Rule = Rule::error(
    "invalid-device-name",
    Stage::Delivery,
    "A device name lacks its first slash. It then names neither of the image's volumes, and EC2 refuses it.",
)
.examples(
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n",
        "  blockDeviceMappings:\n    - {deviceName: dev/xvdb, ebs: {volumeSize: 100Gi}}\n"
    ),
    node_class!(
        "  amiSelectorTerms: [{alias: bottlerocket@latest}]\n",
        "  blockDeviceMappings:\n    - {deviceName: /dev/xvdb, ebs: {volumeSize: 100Gi}}\n"
    ),
)
.in_file("nodeclass.yaml");

/// No image needs nearly this much, so a size like this was meant for the data.
const MEANT_FOR_DATA: u64 = 20;

/// All the block device mappings of a launch.
#[derive(Clone, Default)]
pub struct Disks {
    /// The field that lists them.
    pub field: String,
    /// The mappings. Where there may be more, add one whose device is not known.
    pub mappings: Vec<Disk>,
}

/// One block device mapping.
#[derive(Clone)]
pub struct Disk {
    /// Its device name, if that is known. An image's root device is `/dev/xvda`.
    pub device: Option<String>,
    /// Its size.
    pub size: DiskSize,
    /// Where the device is named.
    pub span: Span,
}

/// The size of a volume.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DiskSize {
    /// It is not given.
    Unset,
    /// This many GiB, rounded up.
    Gibibytes(u64),
    /// It is given here, and not known.
    Unknown(Span),
}

impl Disk {
    /// EC2 takes a name with or without `/dev/`.
    fn is(&self, name: &str) -> bool {
        self.device.as_ref().is_some_and(|device| device.rsplit('/').next() == Some(name))
    }
}

/// The least size of the OS volume on every image of `target`.
fn least_os_volume(target: Target) -> u64 {
    match target.kubernetes_minor() {
        _ if !target.variants().within(Variants::AWS_K8S_NVIDIA) => 2,
        Some(37..) => 6,
        _ => 4,
    }
}

impl Disks {
    pub(super) fn check(&self, target: Target) -> Diagnostics {
        let mut diagnostics = Diagnostics::default();
        diagnostics.faults.extend(self.mappings.iter().filter_map(|disk| self.check_name(disk)));
        let Some(os_volume) = self.mappings.iter().find(|disk| disk.is("xvda")) else {
            return diagnostics;
        };
        let may_map_data =
            self.mappings.iter().any(|disk| disk.device.is_none() || disk.is("xvdb"));
        let least = least_os_volume(target);
        match os_volume.size {
            DiskSize::Gibibytes(size) if size < least => {
                let message = format!(
                    "`/dev/xvda` has {size} GiB and the image needs {least}, so EC2 refuses to launch"
                );
                let fault = Fault::new(&OS_VOLUME_TOO_SMALL, os_volume.span, message);
                diagnostics.report(fault.key(&self.field).help(format!("give it {least} GiB or more")));
            }
            DiskSize::Gibibytes(size) if size >= MEANT_FOR_DATA && !may_map_data => {
                let message = format!(
                    "these {size} GiB go to the OS volume; images and pods use `/dev/xvdb`, which stays at about 20 GiB"
                );
                let help = format!("give this size to `/dev/xvdb`; `/dev/xvda` needs {} GiB at most", least.max(4));
                let fault = Fault::new(&SIZE_ON_OS_VOLUME, os_volume.span, message);
                diagnostics.report(fault.key(&self.field).help(help).if_complete());
            }
            DiskSize::Unknown(span) if !may_map_data => diagnostics.unknown(
                span,
                "this size is not known, and goes to the OS volume; images and pods use `/dev/xvdb`, which is not mapped",
            ),
            _ => {}
        }
        diagnostics
    }

    fn check_name(&self, disk: &Disk) -> Option<Fault> {
        let device = disk.device.as_ref().filter(|device| device.starts_with("dev/"))?;
        let message = format!(
            "{} lacks its first slash, so it is not the volume that you mean",
            Shown(device)
        );
        let fault = Fault::new(&INVALID_DEVICE_NAME, disk.span, message).key(&self.field);
        Some(fault.did_you_mean(device, &format!("/{device}")))
    }
}

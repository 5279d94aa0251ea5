//! The volumes of a launch.

use touchpaper_core::Value;
use touchpaper_fleet::launch::{Disk, DiskSize, Disks};

use crate::{
    fields::{field, is_unknown, text},
    resource::Resource,
};

const ROOT: &str = "root_block_device";
const FIELDS: [&str; 3] = ["block_device_mappings", ROOT, "ebs_block_device"];

/// The mappings of `resources`. For one device, the first resource's counts.
pub(crate) fn of(resources: &[&Resource<'_>]) -> Disks {
    let mut disks = Disks::default();
    for resource in resources {
        for given in FIELDS.into_iter().filter_map(|name| resource.field(name)) {
            let (name, mappings) = (given.name.as_str(), given.value.items());
            if disks.mappings.is_empty() {
                disks.field = name.to_owned();
            }
            disks.mappings.extend(mappings.iter().map(|mapping| disk(mapping, name == ROOT)));
        }
    }
    disks
}

fn disk(mapping: &Value<'_>, is_root: bool) -> Disk {
    let device = field(mapping, "device_name");
    let volume = field(mapping, "ebs").unwrap_or(mapping);
    let size = match field(volume, "volume_size") {
        Some(size) => match text(size).and_then(|text| text.known()?.parse().ok()) {
            // A plan has 0 for a size that is not given.
            Some(0) => DiskSize::Unset,
            Some(gibibytes) => DiskSize::Gibibytes(gibibytes),
            None => DiskSize::Unknown(size.span()),
        },
        None => DiskSize::Unset,
    };
    let name = if is_root && !is_unknown(mapping) {
        Some("/dev/xvda")
    } else {
        device.and_then(Value::as_str)
    };
    Disk { device: name.map(str::to_owned), size, span: device.unwrap_or(mapping).span() }
}

//! EC2's instance types, as far as they decide what a node has.

mod listed;

use std::{collections::HashMap, fmt, sync::LazyLock};

/// `cargo xtask instance-types` writes it, and its first lines give the credit.
const TABLE: &str = include_str!("types.txt");

/// The processor that an image is built for, or that an instance type has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Architecture {
    /// Intel and AMD.
    X86_64,
    /// Graviton.
    Arm64,
}

impl Architecture {
    /// That of the instance type `name`. For a type that is not in the table, its family's name
    /// tells: Arm has a `g` after the generation.
    pub fn of_instance_type(name: &str) -> Option<Self> {
        if let Some(known) = InstanceType::named(name) {
            return Some(known.architecture);
        }
        let (family, size) = name.split_once('.')?;
        let after_series = family.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
        let options = after_series.trim_start_matches(|digit: char| digit.is_ascii_digit());
        let has_its_form = !size.is_empty()
            && family.len() > after_series.len()
            && after_series.len() > options.len()
            && !family.starts_with("mac");
        // `p6e-gb200` has NVIDIA's own Arm processor.
        let is_arm = options.starts_with('g') || options.contains("-gb");
        has_its_form.then_some(if is_arm { Self::Arm64 } else { Self::X86_64 })
    }
}

impl fmt::Display for Architecture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::X86_64 => "x86_64",
            Self::Arm64 => "arm64",
        })
    }
}

/// One of EC2's instance types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstanceType {
    name: &'static str,
    architecture: Architecture,
    vcpus: u32,
    memory_mi: u32,
    pods: u32,
    has_nvidia_gpu: bool,
}

impl InstanceType {
    /// The type called `name`, such as `m5.large`, if the table has it.
    pub fn named(name: &str) -> Option<Self> {
        static ALL: LazyLock<HashMap<&str, InstanceType>> = LazyLock::new(|| {
            rows().filter_map(InstanceType::from_row).map(|one| (one.name, one)).collect()
        });
        ALL.get(name).copied()
    }

    /// Whether the type or family `name` has NVIDIA's GPUs. For one that is not in the table, its series tells.
    pub fn is_nvidia(name: &str) -> bool {
        if let Some(known) = Self::named(name) {
            return known.has_nvidia_gpu;
        }
        let generation = ["gr", "g", "p"].iter().find_map(|series| name.strip_prefix(series));
        generation.is_some_and(|rest| rest.starts_with(|first: char| first.is_ascii_digit()))
            && !name.starts_with("g4ad")
    }

    fn from_row(row: &'static str) -> Option<Self> {
        let mut fields = row.split(' ');
        let name = fields.next()?;
        let architecture = match fields.next()? {
            "arm64" => Architecture::Arm64,
            _ => Architecture::X86_64,
        };
        let mut number = || fields.next()?.parse().ok();
        let (vcpus, memory_mi, pods) = (number()?, number()?, number()?);
        let has_nvidia_gpu = fields.next() == Some("nvidia");
        Some(Self { name, architecture, vcpus, memory_mi, pods, has_nvidia_gpu })
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.name
    }

    /// Its processor.
    pub fn architecture(self) -> Architecture {
        self.architecture
    }

    /// How many virtual CPUs it has.
    pub fn vcpus(self) -> u32 {
        self.vcpus
    }

    /// Its nominal memory in MiB. The kernel sees several per cent less.
    pub fn memory_mi(self) -> u32 {
        self.memory_mi
    }

    /// Whether it has a GPU from NVIDIA.
    pub fn has_nvidia_gpu(self) -> bool {
        self.has_nvidia_gpu
    }

    /// How many pods the addresses of its default network card allow, unless sources disagree.
    pub fn pods_by_addresses(self) -> Option<u32> {
        const DISPUTED: [&str; 4] =
            ["i7ie.48xlarge", "i7ie.metal-48xl", "i8ge.48xlarge", "i8ge.metal-48xl"];
        (!DISPUTED.contains(&self.name)).then_some(self.pods)
    }

    /// Whether the table inside the images of `release` has it, if that is known. Without an entry,
    /// a node works out no `max-pods`.
    pub fn is_listed_in(self, release: crate::Release) -> Option<bool> {
        listed::is_listed(self.name, release)
    }
}

fn rows() -> impl Iterator<Item = &'static str> {
    TABLE.lines().filter(|line| !line.starts_with('#'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Release;

    #[test]
    fn every_row_is_read() {
        assert!(rows().count() > 1300);
        assert_eq!(rows().find(|row| InstanceType::from_row(row).is_none()), None);
    }

    #[test]
    fn only_the_default_network_card_counts() {
        let pods = |name| InstanceType::named(name).unwrap().pods_by_addresses();
        assert_eq!([pods("m5.large"), pods("p5.48xlarge")], [Some(29), Some(100)]);
    }

    #[test]
    fn a_type_outside_the_table_is_told_by_its_name() {
        use Architecture::{Arm64, X86_64};
        for (name, expected) in [
            ("a1.large", Some(Arm64)),
            ("g5g.xlarge", Some(Arm64)),
            ("g5.xlarge", Some(X86_64)),
            ("m12gd.large", Some(Arm64)),
            ("g12e.large", Some(X86_64)),
            ("p6e-gb200.36xlarge", Some(Arm64)),
            ("im4gn.large", Some(Arm64)),
            ("m7i-flex.large", Some(X86_64)),
            ("large", None),
            ("var.type", None),
            ("mac2.metal", None),
        ] {
            assert_eq!(Architecture::of_instance_type(name), expected, "{name}");
        }
    }

    #[test]
    fn a_release_lists_only_the_types_of_its_time() {
        for (name, minor, expected) in [
            ("m5.large", 27, Some(true)),
            ("m5.large", 10, None),
            ("m8g.large", 26, Some(false)),
            ("m8g.large", 27, Some(true)),
            ("c7i-flex.large", 27, Some(true)),
            ("c7i-flex.16xlarge", 40, Some(false)),
            ("m8i.large", 50, Some(false)),
            ("m8i.large", 52, None),
            ("m8i.large", 60, Some(true)),
            ("i8g.metal-48xl", 50, Some(false)),
            ("m9g.large", 54, Some(false)),
            ("m9g.large", 70, None),
        ] {
            let release = Release::new(1, minor, u16::from(minor == 26));
            let listed = InstanceType::named(name).unwrap().is_listed_in(release);
            assert_eq!(listed, expected, "{name} in {release}");
        }
    }
}

//! An image boots only on instance types of its own architecture.

use touchpaper_core::{Fault, Rule, Shown, Stage, Text};

use crate::{Architecture, Image};

macro_rules! managed_group {
    ($instance_type:literal) => {
        concat!(
            "resource \"aws_eks_node_group\" \"workers\" {\n  ami_type       = \"BOTTLEROCKET_ARM_64\"\n",
            "  instance_types = [\"", $instance_type, "\"]\n}\n"
        )
    };
}

pub(super) static WRONG_ARCHITECTURE: Rule = Rule::error(
    "wrong-architecture",
    Stage::Delivery,
    "The image is for one architecture and an instance type has the other, so nothing launches. A \
     type is Arm if its family is `a1`, or has a `g` just after the generation, as `m7g` and `c6gn` do.",
)
.examples(managed_group!("m7i.large"), managed_group!("m7g.large"))
.in_file("main.tf");

/// By the name of its family. Macs and the largest types have names of another form.
fn of_instance_type(name: &str) -> Option<Architecture> {
    let (family, _size) = name.split_once('.')?;
    let after_series = family.trim_start_matches(|letter: char| letter.is_ascii_lowercase());
    let options = after_series.trim_start_matches(|digit: char| digit.is_ascii_digit());
    let is_regular = after_series.len() < family.len() && options.len() < after_series.len();
    if !is_regular || family.starts_with("mac") {
        return None;
    }
    // `p6e-gb200` has NVIDIA's own Arm processor.
    let is_arm = family == "a1" || options.starts_with('g') || options.contains("-gb");
    Some(if is_arm { Architecture::Arm64 } else { Architecture::X86_64 })
}

fn name_of(architecture: Architecture) -> &'static str {
    match architecture {
        Architecture::X86_64 => "x86-64",
        Architecture::Arm64 => "Arm",
    }
}

pub(super) fn check(image: &Image, instance_types: &[Text<'_>]) -> Vec<Fault> {
    let check_one = |instance_type: &Text<'_>| {
        let (name, wanted) = (instance_type.known()?, image.architecture?);
        let own = name_of(of_instance_type(name).filter(|own| *own != wanted)?);
        let wanted = name_of(wanted);
        let message =
            format!("{} is {own} and the image is for {wanted}, so nothing launches", Shown(name));
        let fault = Fault::new(&WRONG_ARCHITECTURE, instance_type.span(), message);
        let help = format!("choose an image for {own}, or an instance type that is {wanted}");
        Some(fault.related(image.span, "the image is chosen").help(help).if_complete())
    };
    instance_types.iter().filter_map(check_one).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_family_tells_the_architecture() {
        for name in [
            "a1.large",
            "m7g.large",
            "c6gn.xlarge",
            "g5g.metal",
            "im4gn.large",
            "p6e-gb200.36xlarge",
        ] {
            assert_eq!(of_instance_type(name), Some(Architecture::Arm64), "{name}");
        }
        for name in ["t3.large", "g5.xlarge", "g4dn.xlarge", "m7i-flex.large", "inf2.xlarge"] {
            assert_eq!(of_instance_type(name), Some(Architecture::X86_64), "{name}");
        }
        for name in ["mac2.metal", "u-6tb1.metal", "large", ""] {
            assert_eq!(of_instance_type(name), None, "{name}");
        }
    }
}

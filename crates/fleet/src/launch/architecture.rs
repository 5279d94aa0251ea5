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

fn name_of(architecture: Architecture) -> &'static str {
    match architecture {
        Architecture::X86_64 => "x86-64",
        Architecture::Arm64 => "Arm",
    }
}

pub(super) fn check(image: &Image, instance_types: &[Text<'_>]) -> Vec<Fault> {
    let check_one = |instance_type: &Text<'_>| {
        let (name, wanted) = (instance_type.known()?, image.architecture?);
        let own = name_of(Architecture::of_instance_type(name).filter(|own| *own != wanted)?);
        let wanted = name_of(wanted);
        let message =
            format!("{} is {own} and the image is for {wanted}, so nothing launches", Shown(name));
        let fault = Fault::new(&WRONG_ARCHITECTURE, instance_type.span(), message);
        let help = format!("choose an image for {own}, or an instance type that is {wanted}");
        Some(fault.related(image.span, "the image is chosen").help(help).if_complete())
    };
    instance_types.iter().filter_map(check_one).collect()
}

//! The rule that only Terraform can break.

use touchpaper_core::{Rule, Stage};

macro_rules! node_group {
    ($argument:literal) => {
        concat!(
            "module \"workers\" {\n",
            "  source   = \"terraform-aws-modules/eks/aws//modules/eks-managed-node-group\"\n",
            "  version  = \"~> 21.0\"\n  ami_type = \"BOTTLEROCKET_x86_64\"\n\n  ",
            $argument,
            " = <<-EOT\n    [settings.kernel]\n    lockdown = \"integrity\"\n  EOT\n}\n"
        )
    };
}

pub(crate) static DROPS: Rule = Rule::warning(
    "terraform-drops",
    Stage::Delivery,
    "The EKS module leaves this text out of the user data, and the node joins without it. Its template \
     for Bottlerocket has only `bootstrap_extra_args`, and is used only if the module makes the launch \
     template and knows the group to be Bottlerocket. Where it sends a script instead, this is an error. It also \
     leaves out cloud-init parts, `disk_size` if it makes the launch template, and `ami_release_version` \
     if it looks up the latest. `platform` alone chooses no image.",
)
.examples(node_group!("pre_bootstrap_user_data"), node_group!("bootstrap_extra_args"))
.in_file("main.tf");

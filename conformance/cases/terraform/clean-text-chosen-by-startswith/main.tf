locals {
  groups = { a = { ami_type = "BOTTLEROCKET_x86_64" }, b = { ami_type = "AL2_x86_64" } }
}
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"
  eks_managed_node_groups = { for k, g in local.groups : k => {
    ami_type = g.ami_type
    bootstrap_extra_args = startswith(g.ami_type, "BOTTLEROCKET") ? "[settings.kernel]\nlockdown = \"none\"\n" : "--kubelet-extra-args '--max-pods=110'"
  } }
}

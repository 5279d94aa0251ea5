variable "ami_type" { default = "BOTTLEROCKET_x86_64" }
module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"
  eks_managed_node_groups = { a = {
    ami_type = var.ami_type
    bootstrap_extra_args = var.ami_type == "BOTTLEROCKET_x86_64" ? "[settings.kernel]\nlockdown = \"none\"\n" : "--kubelet-extra-args '--max-pods=110'"
  } }
}

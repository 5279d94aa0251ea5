module "eks" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 21.0"

  ami_type                   = "BOTTLEROCKET_x86_64"
  use_custom_launch_template = false

  bootstrap_extra_args = <<-EOT
    [settings.kernel]
    lockdown = "integrity"
  EOT
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 19.0"

  ami_type = "BOTTLEROCKET_x86_64"

  bootstrap_extra_args = <<-EOT
    [settings.kernel]
    lockdown = "integrity"
  EOT
}

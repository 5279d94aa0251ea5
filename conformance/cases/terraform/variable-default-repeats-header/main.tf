module "eks" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 20.0"

  ami_type                   = "BOTTLEROCKET_x86_64"
  enable_bootstrap_user_data = true
  bootstrap_extra_args       = var.settings
}

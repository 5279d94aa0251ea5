module "eks" {
  source  = "terraform-aws-modules/eks/aws//modules/eks-managed-node-group"
  version = "~> 21.0"

  ami_type             = "BOTTLEROCKET_x86_64"
  bootstrap_extra_args = file("${path.module}/node.toml.tpl")
}

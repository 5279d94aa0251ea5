module "eks" {
  source  = "terraform-aws-modules/eks/aws//modules/self-managed-node-group"
  version = "~> 21.0"

  ami_type                = "BOTTLEROCKET_x86_64"
  user_data_template_path = "${path.module}/whole.tpl"
  bootstrap_extra_args    = "[settings.kubernetes]\ncluster-name = \"orchard\"\n"
}

module "eks" {
  source = "github.com/terraform-aws-modules/terraform-aws-eks?ref=a1b2c3d4e5f6a1b2c3d4e5f6a1b2c3d4e5f6a1b2" # v19.21.0
  self_managed_node_groups = { a = { platform = "bottlerocket", bootstrap_extra_args = "[settings.kubernetes]\nmax-pods = 1" } }
}

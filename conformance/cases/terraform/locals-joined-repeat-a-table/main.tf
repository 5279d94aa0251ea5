module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 21.0"

  eks_managed_node_groups = {
    for zone in var.zones : zone => merge(local.group, { subnet_ids = [zone] })
  }
}

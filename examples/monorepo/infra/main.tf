variable "name" {
  type = string
}

variable "registry_qps" {
  type = number
}

module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "21.19.0"

  name               = var.name
  kubernetes_version = "1.33"

  eks_managed_node_groups = {
    system = {
      ami_type                       = "BOTTLEROCKET_x86_64"
      ami_release_version            = "1.50.0-80378023"
      use_latest_ami_release_version = false
      instance_types                 = ["m6i.large"]
      max_size                       = 3
      labels                         = { role = "system" }

      bootstrap_extra_args = <<-EOT
        [settings.kubernetes]
        registry-qps = ${var.registry_qps}
      EOT
    }
  }
}

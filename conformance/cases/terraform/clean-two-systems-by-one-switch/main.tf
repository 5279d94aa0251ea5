module "eks" {
  source  = "terraform-aws-modules/eks/aws"
  version = "~> 20.0"

  eks_managed_node_group_defaults = {
    pre_bootstrap_user_data = "yum install -y htop"
  }

  eks_managed_node_groups = {
    general = {
      ami_type             = var.os == "bottlerocket" ? "BOTTLEROCKET_x86_64" : "AL2_x86_64"
      bootstrap_extra_args = var.os != "bottlerocket" ? "--use-max-pods false" : "[settings.kubernetes]\nmax-pods = 58"
    }
  }
}

resource "aws_instance" "node" {
  ami       = var.ami_id
  user_data = <<-EOT
    %{if var.os == "bottlerocket"~}
    [settings.ecs]
    cluster = "orchard"
    %{else~}
    #!/bin/bash
    echo ECS_CLUSTER=orchard >> /etc/ecs/ecs.config
    %{endif~}
  EOT
}

data "aws_ami" "node" {
  filter {
    name   = "name"
    values = ["bottlerocket-aws-ecs-2-x86_64-*"]
  }
}

resource "aws_instance" "node" {
  ami       = data.aws_ami.node.id
  user_data = <<-EOT
    #!/bin/bash
    echo ECS_CLUSTER=orchard >> /etc/ecs/ecs.config
  EOT
}

variable "os" { default = "bottlerocket" }
data "aws_ssm_parameter" "br" { name = "/aws/service/bottlerocket/aws-k8s-1.31/x86_64/latest/image_id" }
resource "aws_launch_template" "a" {
  image_id = var.os == "bottlerocket" ? data.aws_ssm_parameter.br.value : var.ami
  user_data = base64encode(var.os != "bottlerocket" ? "#!/bin/bash\necho" : "[settings.kernel]\nlockdown = \"none\"\n")
}
resource "aws_launch_template" "b" {
  image_id = coalesce(var.ami, data.aws_ssm_parameter.br.value)
  user_data = base64encode(var.ami != null ? "#!/bin/bash\necho" : "[settings.kernel]\nlockdown = \"none\"\n")
}

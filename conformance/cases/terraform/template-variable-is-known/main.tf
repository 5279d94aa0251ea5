data "aws_ssm_parameter" "image" {
  name = "/aws/service/bottlerocket/aws-k8s-${var.kubernetes}/arm64/latest/image_id"
}

resource "aws_launch_template" "nodes" {
  for_each  = { general = "integrity", locked = "strict" }
  image_id  = data.aws_ssm_parameter.image.value
  user_data = base64gzip(templatefile("${path.module}/files/../node.toml", { mode = each.value }))
}

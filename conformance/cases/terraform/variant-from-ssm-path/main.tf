resource "local_file" "settings" {
  filename = "settings.out"
  content  = "[settings.kubernetes]\nmax-pods = 58\n"
}

resource "aws_launch_template" "tasks" {
  image_id  = "resolve:ssm:/aws/service/bottlerocket/aws-ecs-2/arm64/latest/image_id"
  user_data = base64encode(local_file.settings.content)
}

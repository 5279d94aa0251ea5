resource "aws_launch_template" "tasks" {
  user_data = "[settings.ecs]\ncluster = \"orchard\"\n"
}

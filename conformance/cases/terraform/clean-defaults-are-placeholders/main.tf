variable "lockdown" {
  description = <<-EOT
    [settings.kernel]
    lockdown = one of the three modes
  EOT
  default     = ""
}

resource "aws_instance" "node" {
  user_data = templatefile("${path.module}/node.toml", {
    lockdown = var.lockdown
    server   = ""
    debug    = false
    labels   = { team = "ml", tier = null }
  })
}

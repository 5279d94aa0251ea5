variable "settings" {
  default = <<-EOT
    [settings.kubernetes]
    max-pods = 58
  EOT
}

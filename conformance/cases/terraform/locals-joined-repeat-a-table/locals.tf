locals {
  base = <<-EOT
    [settings.kernel]
    lockdown = "integrity"
  EOT

  extra = <<-EOT
    [settings.kernel]
    sysctl = { "vm.swappiness" = "10" }
  EOT

  group = {
    ami_type             = "BOTTLEROCKET_ARM_64"
    bootstrap_extra_args = join("\n", compact([trimspace(local.base), var.tuned ? local.extra : ""]))
  }
}

locals {
  settings = <<-EOT
    [settings.kernel.sysctl]
    "vm.swappiness" = 10
  EOT
}

resource "kubectl_manifest" "class" {
  yaml_body = templatefile("class.yaml", { name = var.name, settings = local.settings })
}

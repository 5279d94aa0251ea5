module "pool" {
  source = "./pool"

  extra_settings = format(<<-EOT
    registry-qps = %d

    [settings.kubernetes]
    max-pod = 58
  EOT
  , var.qps)
}

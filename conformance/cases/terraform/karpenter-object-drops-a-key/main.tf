locals {
  class = { apiVersion = "karpenter.k8s.aws/v1", kind = "EC2NodeClass" }
}

resource "kubernetes_manifest" "class" {
  manifest = merge(local.class, {
    metadata = { name = var.name }
    spec = {
      amiSelectorTerms = [{ alias = "bottlerocket@${var.release}" }]
      tags             = merge(var.tags, { "example.com/team" = "a \"b\"" })
      kubelet          = var.dense ? { maxPods = 110 } : null
      userData         = <<-EOT
        [settings.kubernetes]
        %{if var.pinned}
        reserved-cpus = "0-1"
        %{endif}
        ${var.more}
      EOT
    }
  })
}

resource "helm_release" "classes" {
  values = [<<-EOT
    family: Bottlerocket
    userData: |
      [settings.kubernetes]
      max-pods = 58
  EOT
  ]
}

resource "terraform_data" "apply" {
  provisioner "local-exec" {
    command = <<-EOT
      kubectl apply -f - <<EOF
      apiVersion: karpenter.k8s.aws/v1
      kind: EC2NodeClass
      spec: {amiFamily: Bottlerocket}
      EOF
    EOT
  }
}

data "template_file" "settings" {
  template = "[settings.kubernetes]\nmax-pods = $${pods}\n"
  vars     = { pods = 58 }
}

locals {
  chart_arguments = ["--set", "settings.aws.clusterName=orchard"]
  has_header      = strcontains(var.extra, "[settings.kubernetes")
}

output "settings" {
  value = replace("[settings.kubernetes]\nmax-pods = PODS\n", "PODS", var.pods)
}

resource "kubectl_manifest" "class" {
  yaml_body = yamlencode({
    apiVersion = "karpenter.k8s.aws/v1"
    kind       = "EC2NodeClass"
    metadata   = { name = "general" }
    spec = {
      amiSelectorTerms = [{ alias = "bottlerocket@latest" }]
      userData         = "[settings.host-containers.admin]\nenabled = \"true\""
    }
  })
}

apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: good
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  userData: |
    [settings]
    motd = "<hello> & welcome, ${USER} 🚀"

    [settings.kernel.sysctl]
    "vm.max_map_count" = "262144"

apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: bad
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  userData: |
    [settings.kernel]
    lockdwon = "integrity"

    [[settings.container-registry.credentials]]
    registry = "mirror.example.com"
    username = "puller"
    pasword = "hunter2-secret"

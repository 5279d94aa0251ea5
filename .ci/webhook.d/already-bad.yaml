apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: already-bad
  finalizers: [example.com/hold]
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  userData: |
    [settings.kernel]
    lockdwon = "integrity"

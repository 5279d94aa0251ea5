apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: doubtful
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  userData: |
    [settings.kubernetes]
    reserved-cpus = "0-1"

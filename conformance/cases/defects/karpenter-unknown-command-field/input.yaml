apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiSelectorTerms: [{alias: bottlerocket@latest}]
  userData: |
    settings.bootstrap-commands.a = { mode = "once", retries = 3 }

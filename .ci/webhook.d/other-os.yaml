apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: other-os
spec:
  amiSelectorTerms: [{alias: al2023@latest}]
  userData: |
    #!/bin/bash
    echo hello

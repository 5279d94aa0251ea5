apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
patches:
  - patch: |
      apiVersion: karpenter.k8s.aws/v1
      kind: EC2NodeClass
      metadata: {name: default}
      spec:
        kubelet: {evictionSoft: {memory.available: 5%}}
        userData: |
          [settings.kubernetes]
          reserved-cpus = "0-1"

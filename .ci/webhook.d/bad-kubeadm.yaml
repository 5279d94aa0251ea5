# Neither has a bootstrap image.
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata:
  name: bad-config
spec:
  format: bottlerocket
  joinConfiguration: {}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata:
  name: bad-template
spec:
  template:
    spec:
      format: bottlerocket
      joinConfiguration: {}

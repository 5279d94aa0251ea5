apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata:
  name: demo
spec:
  replicas: 3
  version: v1.33.1
  kubeadmConfigSpec:
    format: bottlerocket
    clusterConfiguration:
      certificatesDir: /var/lib/kubeadm/pki
      pause: &pause {imageRepository: registry.example.com/pause, imageTag: "3.10"}
      bottlerocketBootstrap: &bootstrap {imageRepository: registry.example.com/bootstrap, imageTag: v1}
    joinConfiguration:
      pause: *pause
      bottlerocketBootstrap: *bootstrap

apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfig
metadata: {name: node}
spec:
  format: bottlerocket
  joinConfiguration:
    pause: {imageRepository: registry.example.com/pause, imageTag: "3.10"}
    bottlerocketBootstrap: {imageRepository: registry.example.com/bootstrap, imageTag: v1}
  clusterConfiguration: {proxy: {httpsProxy: "http://proxy.example.com"}}

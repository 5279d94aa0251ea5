# yaml-language-server: $schema=../schemas/nodespec.json
apiVersion: touchpaper/v1
kind: NodeSpec
target: {variant: aws-k8s-1.33, osVersion: 1.50.0}
cluster: {name: demo, apiServer: "https://api.demo.example.com", ca: {file: ca.pem}}
labels: {team: ml}
proxy: {httpsProxy: "http://proxy.example.com:3128", noProxy: [10.0.0.0/8]}
settings:
  kubernetes: {max-pods: 110}
pools:
  general: {}
  gpu:
    target: {variant: aws-k8s-1.33-nvidia}
    labels: {accelerator: nvidia}
    taints: [{key: nvidia.com/gpu, effect: NoSchedule}]
    proxy: null

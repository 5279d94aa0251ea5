# yaml-language-server: $schema=../schemas/nodespec.json
apiVersion: touchpaper/v1
kind: NodeSpec
metadata: {name: workers}
target: {variant: aws-k8s-1.33, osVersion: 1.50.0}
labels: {team: ml}
taints:
  - {key: dedicated, value: gpu, effect: NoSchedule}
sysctl: {vm.max_map_count: 262144}
registry:
  mirrors: {docker.io: ["https://mirror.example.com"]}

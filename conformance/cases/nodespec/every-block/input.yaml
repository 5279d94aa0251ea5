apiVersion: touchpaper/v1
kind: NodeSpec
metadata: {name: workers}
target: {variant: aws-k8s-1.33, osVersion: 1.50.0}
cluster: {name: demo, apiServer: "https://api.demo.example.com", dnsIp: 10.100.0.10}
labels: {team: ml, version: 1.10, example.com/spot: off}
taints:
  - {key: dedicated, value: gpu, effect: NoSchedule}
  - {key: dedicated, effect: NoExecute}
sysctl: {vm.max_map_count: 262144}
boot:
  kernelParameters: {console: [tty0, "ttyS1,115200n8"]}
proxy: {httpsProxy: "http://proxy.example.com:3128", noProxy: [10.0.0.0/8]}
registry:
  mirrors: {quay.io: ["https://b.example.com"], docker.io: ["https://a.example.com"]}
  credentials:
    - {registry: a.example.com, username: puller, password: 0123}
admin: {sshKeys: [ssh-ed25519 AAAA]}
hostContainers:
  agent: {source: "registry.example.com/agent:v1", userData: hi}
bootstrapContainers:
  setup: {mode: off, essential: false}
settings:
  motd: "say \"hello\"\nand 'goodbye'"
  kubernetes: {max-pods: 58, kube-reserved: {cpu: 1}}

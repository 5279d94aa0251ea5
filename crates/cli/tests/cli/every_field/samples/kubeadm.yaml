apiVersion: controlplane.cluster.x-k8s.io/v1beta2
kind: KubeadmControlPlane
metadata: {name: demo}
spec:
  replicas: 3
  version: v1.33.1
  rollout: {after: "2026-01-01T00:00:00Z", strategy: {type: RollingUpdate}}
  machineTemplate:
    spec:
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: cp-1}
  kubeadmConfigSpec:
    format: bottlerocket
    ntp: {enabled: true, servers: [time.example.com]}
    files: [{path: /etc/kubernetes/audit.yaml, content: rules, owner: "root:root"}]
    users: [{name: ec2-user, sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICvYBsl/DgCvGh/DMo+nY6kmlyPI24+sT5OvcdsYbW6Q]}]
    clusterConfiguration:
      pause: {imageRepository: registry.example.com/pause, imageTag: "3.10"}
      bottlerocketBootstrap: {imageRepository: registry.example.com/bootstrap, imageTag: v1}
      dns: {imageTag: v1.11.3}
      apiServer: {certSANs: [api.example.com]}
    initConfiguration:
      nodeRegistration: {criSocket: /run/containerd.sock}
    joinConfiguration:
      pause: {imageRepository: registry.example.com/pause, imageTag: "3.10"}
      bottlerocketBootstrap: {imageRepository: registry.example.com/bootstrap, imageTag: v1}
---
apiVersion: bootstrap.cluster.x-k8s.io/v1beta2
kind: KubeadmConfigTemplate
metadata: {name: workers-1}
spec:
  template:
    spec:
      format: bottlerocket
      joinConfiguration:
        pause: {imageRepository: registry.example.com/pause, imageTag: "3.10"}
        bottlerocketBootstrap: {imageRepository: registry.example.com/bootstrap, imageTag: v1}
        bottlerocketAdmin: {imageRepository: registry.example.com/admin, imageTag: v1}
        bottlerocketControl: {imageRepository: registry.example.com/control, imageTag: v1}
        bottlerocketCustomHostContainers: [{name: agent, superpowered: false, imageRepository: registry.example.com/agent, imageTag: v1}]
        bottlerocketCustomBootstrapContainers: [{name: setup, mode: once, essential: true, imageRepository: registry.example.com/setup, imageTag: v1}]
        proxy: {httpsProxy: "http://proxy.example.com:3128", noProxy: [localhost]}
        registryMirror: {endpoint: mirror.example.com}
        bottlerocket:
          kubernetes: {maxPods: 50, clusterDomain: example.local}
          kernel: {sysctlSettings: {vm.swappiness: "10"}}
          boot: {bootKernelParameters: {console: [tty0]}}
        nodeRegistration:
          taints: [{key: dedicated, value: a, effect: NoSchedule}]
          kubeletExtraArgs: [{name: node-labels, value: a=b}]
---
apiVersion: cluster.x-k8s.io/v1beta2
kind: MachineDeployment
metadata: {name: workers}
spec:
  clusterName: demo
  replicas: 3
  template:
    spec:
      version: v1.33.1
      failureDomain: rack1
      bootstrap:
        configRef: {apiGroup: bootstrap.cluster.x-k8s.io, kind: KubeadmConfigTemplate, name: workers-1}
      infrastructureRef: {apiGroup: infrastructure.cluster.x-k8s.io, kind: VSphereMachineTemplate, name: workers-1}

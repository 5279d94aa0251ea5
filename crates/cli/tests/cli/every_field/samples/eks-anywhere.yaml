apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: Cluster
metadata: {name: demo}
spec:
  kubernetesVersion: "1.33"
  eksaVersion: v0.24.0
  datacenterRef: {kind: VSphereDatacenterConfig, name: demo}
  gitOpsRef: {kind: FluxConfig, name: demo}
  identityProviderRefs: [{kind: OIDCConfig, name: demo}]
  podIamConfig: {serviceAccountIssuer: "https://issuer.example.com"}
  clusterNetwork:
    pods: {cidrBlocks: [10.244.0.0/16]}
    services: {cidrBlocks: [10.96.0.0/12]}
  proxyConfiguration: {httpProxy: "http://proxy.example.com:3128", httpsProxy: "http://proxy.example.com:3128", noProxy: [.example.com]}
  registryMirrorConfiguration: {endpoint: mirror.example.com, port: "8443", authenticate: true, ociNamespaces: [{registry: public.ecr.aws, namespace: ecr}]}
  externalEtcdConfiguration: {count: 3, machineGroupRef: {kind: VSphereMachineConfig, name: shared}}
  controlPlaneConfiguration:
    count: 3
    endpoint: {host: 192.0.2.10}
    certSans: [api.example.com]
    labels: {own-label: a}
    machineGroupRef: {kind: VSphereMachineConfig, name: shared}
  workerNodeGroupConfigurations:
    - name: search
      count: 2
      failureDomains: [rack1]
      labels: {own-label: a}
      taints: [{key: dedicated, value: a, effect: PreferNoSchedule}]
      kubeletConfiguration: {kind: KubeletConfiguration, maxPods: 60}
      machineGroupRef: {kind: VSphereMachineConfig, name: shared}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: VSphereDatacenterConfig
metadata: {name: demo}
spec: {server: vcenter.example.com, network: nodes, thumbprint: "AA:AA"}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: OIDCConfig
metadata: {name: demo}
spec: {clientId: kubectl}
---
apiVersion: anywhere.eks.amazonaws.com/v1alpha1
kind: VSphereMachineConfig
metadata: {name: shared}
spec:
  template: bottlerocket-1-33
  datastore: ssd
  diskGiB: 50
  numCPUs: 4
  memoryMiB: 16384
  users: [{name: ec2-user, sshAuthorizedKeys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAICvYBsl/DgCvGh/DMo+nY6kmlyPI24+sT5OvcdsYbW6Q]}]
  hostOSConfiguration:
    ntpConfiguration: {servers: [time.example.com]}
    bottlerocketConfiguration:
      kernel: {sysctlSettings: {vm.swappiness: "10"}}
      boot: {bootKernelParameters: {console: [tty0]}}

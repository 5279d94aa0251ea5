apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata: {name: default}
spec:
  amiFamily: Bottlerocket
  amiSelectorTerms: [{alias: bottlerocket@v1.50.0}]
  role: nodes
  instanceProfile: nodes
  context: reserved
  associatePublicIPAddress: false
  detailedMonitoring: false
  ipPrefixCount: 2
  instanceStorePolicy: RAID0
  tags: {own-tag: a}
  subnetSelectorTerms: [{id: subnet-1}]
  securityGroupSelectorTerms: [{name: nodes}]
  capacityReservationSelectorTerms: [{ownerID: "111122223333", instanceMatchCriteria: open}]
  metadataOptions: {httpEndpoint: disabled, httpProtocolIPv6: enabled, httpPutResponseHopLimit: 2, httpTokens: optional}
  blockDeviceMappings:
    - deviceName: /dev/xvdb
      rootVolume: true
      ebs: {volumeSize: 100Gi, volumeType: gp3, iops: 3000, throughput: 125, encrypted: true, kmsKeyID: key, deleteOnTermination: true, snapshotID: snap-1, volumeInitializationRate: 100}
  kubelet:
    maxPods: 58
    clusterDNS: [10.0.0.2]
    cpuCFSQuota: true
    kubeReserved: {memory: 1Gi}
    systemReserved: {cpu: 100m}
    evictionHard: {memory.available: 200Mi, nodefs.available: 10%, nodefs.inodesFree: 5%, imagefs.available: 15%}
    evictionSoft: {memory.available: 500Mi}
    evictionSoftGracePeriod: {memory.available: 1m}
    evictionMaxPodGracePeriod: 60
    imageGCHighThresholdPercent: 85
    imageGCLowThresholdPercent: 70
  userData: "[settings]\nmotd = 'hello'\n"
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata: {name: general}
spec:
  weight: 10
  replicas: 2
  limits: {cpu: 100}
  disruption: {consolidationPolicy: WhenEmpty, consolidateAfter: 1m, budgets: [{nodes: "1"}]}
  template:
    metadata: {labels: {own-label: a}, annotations: {own-note: a}}
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: default}
      expireAfter: 168h
      terminationGracePeriod: 1h
      taints: [{key: dedicated, value: a, effect: NoSchedule}]
      startupTaints: [{key: starting, effect: NoExecute}]
      requirements: [{key: kubernetes.io/arch, operator: In, values: [amd64], minValues: 1}]

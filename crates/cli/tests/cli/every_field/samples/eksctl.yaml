apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo, region: us-west-2, version: "1.33"}
vpc: {cidr: 10.0.0.0/16}
addons: [{name: coredns}]
nodeGroups:
  - name: own
    amiFamily: Bottlerocket
    desiredCapacity: 2
    minSize: 1
    maxSize: 3
    maxPodsPerNode: 58
    clusterDNS: 10.0.0.2
    privateNetworking: true
    volumeSize: 100
    volumeType: io1
    volumeIOPS: 3000
    instancesDistribution: {instanceTypes: [m5.large], spotInstancePools: 2}
    additionalVolumes: [{volumeName: /dev/xvdc, snapshotID: snap-1}]
    labels: {own-label: a}
    taints: [{key: dedicated, value: a, effect: NoSchedule}]
    ssh: {allow: true, publicKeyName: key}
    iam: {instanceRoleName: nodes}
    securityGroups: {attachIDs: [sg-1]}
    bottlerocket: {enableAdminContainer: false, settings: {motd: hello}}
managedNodeGroups:
  - name: managed
    amiFamily: Bottlerocket
    instanceTypes: [m5.large]
    releaseVersion: 1.50.0-80378023
    spot: true
    tags: {own-tag: a}
    labels: {own-label: a}
    taints: [{key: dedicated, value: a, effect: NoSchedule}]
    updateConfig: {maxUnavailable: 2}
    bottlerocket: {settings: {motd: hello}}

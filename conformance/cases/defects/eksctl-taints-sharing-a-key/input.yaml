apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
nodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    taints: [{key: a, value: x, effect: NoSchedule}, {key: a, value: x, effect: NoExecute}]

apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
managedNodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    maxPodsPerNode: 58
    bottlerocket:
      settings:
        kubernetes: {max-pods: 20}

apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
managedNodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    launchTemplate: {id: lt-1}

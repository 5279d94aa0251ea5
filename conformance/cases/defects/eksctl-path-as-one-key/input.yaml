apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
nodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    bottlerocket:
      settings:
        kubernetes.log-level: 2

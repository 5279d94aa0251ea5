apiVersion: eksctl.io/v1alpha5
kind: ClusterConfig
metadata: {name: demo}
managedNodeGroups:
  - name: workers
    amiFamily: Bottlerocket
    ssh: {allow: true}
    bottlerocket:
      settings:
        host-containers: {admin: {enabled: false}}

apiVersion: karpenter.k8s.aws/v1
kind: EC2NodeClass
metadata:
  name: gpu
spec:
  role: nodes
  amiSelectorTerms:
    - alias: bottlerocket@{{ .Values.release }}
  userData: |
    [settings.kernel]
    lockdown = {{ .Values.lockdown | quote }}
---
apiVersion: karpenter.sh/v1
kind: NodePool
metadata:
  name: gpu
spec:
  limits:
    cpu: {{ .Values.cpuLimit }}
  template:
    spec:
      nodeClassRef: {group: karpenter.k8s.aws, kind: EC2NodeClass, name: gpu}
      taints:
        - {key: nvidia.com/gpu, effect: NoSchedule}

nodeClasses:
  default:
    userData: |
      [settings.kubernetes]
      cluster-dns-ip = "{{ .Values.dns }}"
      kube-api-qps = "30"

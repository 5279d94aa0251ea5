apiVersion: touchpaper/v1
kind: NodeSpec
labels: {team: ml, tier: general, env: prod}
taints: [{key: general, effect: NoSchedule}]
proxy: {httpsProxy: "http://proxy.example.com:3128"}
settings:
  ntp: {time-servers: [a.example.com, b.example.com]}
  kubernetes: {max-pods: 110, log-level: 2}
pools:
  general: {}
  gpu:
    labels: {tier: null, accelerator: nvidia}
    taints: [{key: gpu, effect: NoSchedule}]
    proxy: null
    settings:
      ntp: {time-servers: [c.example.com]}
      kubernetes: {max-pods: 58}

cpuLimit: 1000

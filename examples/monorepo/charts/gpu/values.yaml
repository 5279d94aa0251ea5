release: v1.50.0
lockdown: none
cpuLimit: 100

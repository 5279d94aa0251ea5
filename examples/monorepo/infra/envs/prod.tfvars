name         = "prod"
registry_qps = 20

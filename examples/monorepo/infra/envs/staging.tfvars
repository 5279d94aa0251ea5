name         = "staging"
registry_qps = 5

release: v1.51.0

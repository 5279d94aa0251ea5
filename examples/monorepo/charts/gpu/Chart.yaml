apiVersion: v2
name: gpu
version: 1.0.0

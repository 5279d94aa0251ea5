# The API server trusts a long-lived authority, not the serving certificate itself, so that it
# accepts both the old and the new one while a renewal reaches the pods.
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: touchpaper-self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: touchpaper-ca
spec:
  isCA: true
  commonName: touchpaper-ca
  secretName: touchpaper-ca
  duration: 87600h
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: touchpaper-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: touchpaper-ca
spec:
  ca: {secretName: touchpaper-ca}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: touchpaper
spec:
  dnsNames: [touchpaper.touchpaper.svc]
  secretName: touchpaper-tls
  privateKey: {algorithm: ECDSA, rotationPolicy: Always}
  issuerRef: {name: touchpaper-ca}

apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: vitrine-self-signed
spec:
  selfSigned: {}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: vitrine-mesh-authority
spec:
  isCA: true
  commonName: Vitrine mesh authority
  duration: 87600h
  secretName: vitrine-mesh-authority
  # With a new key, roles that had taken up the renewal would refuse those that had not.
  privateKey: {algorithm: ECDSA, rotationPolicy: Never}
  issuerRef: {name: vitrine-self-signed}
---
apiVersion: cert-manager.io/v1
kind: Issuer
metadata:
  name: vitrine-mesh
spec:
  ca: {secretName: vitrine-mesh-authority}
---
apiVersion: cert-manager.io/v1
kind: Certificate
metadata:
  name: vitrine-mesh
spec:
  commonName: Vitrine mesh member
  dnsNames: [vitrine-profile, vitrine-cards, vitrine-ranking, vitrine-ingest, vitrine-harvester]
  usages: [digital signature, server auth, client auth]
  secretName: vitrine-mesh-tls
  privateKey: {algorithm: ECDSA, encoding: PKCS8, rotationPolicy: Always}
  issuerRef: {name: vitrine-mesh}

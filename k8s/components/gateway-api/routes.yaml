# JSON, gRPC-Web and the tag.
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: vitrine
spec:
  parentRefs: [{name: vitrine, sectionName: https}]
  rules:
    - backendRefs: [{name: vitrine-storefront, port: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: GRPCRoute
metadata:
  name: vitrine
spec:
  parentRefs: [{name: vitrine, sectionName: grpc}]
  rules:
    - backendRefs: [{name: vitrine-storefront-grpc, port: 8080}]

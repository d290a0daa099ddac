# JSON, gRPC-Web and the tag.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: vitrine-public
  annotations:
    # cert-manager.io/cluster-issuer: letsencrypt
    nginx.ingress.kubernetes.io/proxy-body-size: 16m
spec:
  tls:
    - {hosts: [vitrine.shop.example], secretName: vitrine-public-tls}
  rules:
    - host: vitrine.shop.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: vitrine-storefront, port: {name: storefront}}
---
# gRPC has a host of its own, since controllers choose one protocol for each backend.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: vitrine-grpc
  annotations:
    # cert-manager.io/cluster-issuer: letsencrypt
    nginx.ingress.kubernetes.io/backend-protocol: GRPC
spec:
  tls:
    - {hosts: [grpc.vitrine.shop.example], secretName: vitrine-grpc-tls}
  rules:
    - host: grpc.vitrine.shop.example
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service: {name: vitrine-storefront-grpc, port: {name: grpc}}

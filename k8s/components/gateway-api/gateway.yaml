apiVersion: gateway.networking.k8s.io/v1
kind: Gateway
metadata:
  name: vitrine
  annotations:
    # cert-manager.io/cluster-issuer: letsencrypt
spec:
  # One of `kubectl get gatewayclass`.
  gatewayClassName: example
  listeners:
    - name: https
      hostname: vitrine.shop.example
      port: 443
      protocol: HTTPS
      tls: {certificateRefs: [{name: vitrine-public-tls}]}
    # An HTTPRoute and a GRPCRoute may not share a host.
    - name: grpc
      hostname: grpc.vitrine.shop.example
      port: 443
      protocol: HTTPS
      tls: {certificateRefs: [{name: vitrine-grpc-tls}]}

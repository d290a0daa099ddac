apiVersion: v1
kind: Namespace
metadata:
  name: vitrine-stores
  labels:
    # Aerospike's image runs as root.
    pod-security.kubernetes.io/enforce: baseline
    pod-security.kubernetes.io/warn: baseline
---
# The stores ask for no login, so this is all that guards them.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: stores
  namespace: vitrine-stores
spec:
  podSelector: {}
  policyTypes: [Ingress, Egress]
  ingress:
    - from: [{podSelector: {}}]
    - ports: [{port: 9092}, {port: 3000}]
      from:
        - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: vitrine}}
          podSelector: {matchLabels: {app.kubernetes.io/name: vitrine}}
  egress:
    - to: [{podSelector: {}}]
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]

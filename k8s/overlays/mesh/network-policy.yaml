apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vitrine-mesh
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: vitrine
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: 8082}]
      from:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: vitrine
  egress:
    - ports: [{port: 8082}]
      to:
        - podSelector:
            matchLabels:
              app.kubernetes.io/name: vitrine
    # Kafka, and Aerospike without and with TLS. Add a `to` with their addresses.
    - ports: [{port: 9092, endPort: 9096}, {port: 3000}, {port: 4333}]

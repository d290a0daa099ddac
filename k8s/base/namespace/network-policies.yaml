# Whatever no policy allows is denied, in both directions.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vitrine
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: vitrine
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: storefront}]
    # Label the namespaces of the shop's backend and of Prometheus.
    - ports: [{port: admin}]
      from:
        - namespaceSelector:
            matchLabels:
              vitrine/admin-access: "true"
  egress:
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
    # A shop's feeds and pages, S3, AWS's STS and an OpenID Connect provider. For feeds by SFTP, add port 22.
    - ports: [{port: 443}]
    # An OpenTelemetry collector in the cluster.
    - ports: [{port: 4317}]
      to: [{namespaceSelector: {}}]

apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vitrine-pod-identity
spec:
  podSelector:
    matchLabels:
      app.kubernetes.io/name: vitrine
  policyTypes: [Egress]
  egress:
    # The agent's own addresses. The node's metadata service stays out of reach.
    - ports: [{port: 80}]
      to: [{ipBlock: {cidr: 169.254.170.23/32}}, {ipBlock: {cidr: "fd00:ec2::23/128"}}]

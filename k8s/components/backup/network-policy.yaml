apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vitrine-backup
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: backup}}
  policyTypes: [Egress]
  egress:
    - ports: [{port: 8081}]
      to: [{podSelector: {matchLabels: {app.kubernetes.io/component: composer}}}]
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: vitrine-backed-up
spec:
  podSelector: {matchLabels: {app.kubernetes.io/component: composer}}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: admin}]
      from: [{podSelector: {matchLabels: {app.kubernetes.io/component: backup}}}]

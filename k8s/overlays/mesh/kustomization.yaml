# A Deployment for each role, on Kafka, Aerospike and S3.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vitrine
resources:
  - ../../base/namespace
  - network-policy.yaml
  - roles/composer
  - roles/profile
  - roles/cards
  - roles/ranking
  - roles/ingest
  - roles/harvester
# docs/kubernetes.md says what each of these needs.
components:
  # - ../../components/ingress
  # - ../../components/gateway-api
  # - ../../components/backup
  # - ../../components/restore
  # - ../../components/prometheus-operator
  # - ../../components/dashboards
  # - ../../components/eks-pod-identity
  # - ../../components/cert-manager
images:
  # Build deploy/Dockerfile, push it, and name it here.
  - {name: vitrine, newName: registry.example/vitrine, newTag: 0.2.0}
configMapGenerator:
  - name: vitrine
    files: [vitrine.toml]
labels:
  - includeTemplates: true
    pairs:
      app.kubernetes.io/name: vitrine
      app.kubernetes.io/instance: vitrine
      app.kubernetes.io/part-of: vitrine
      app.kubernetes.io/version: 0.2.0
      app.kubernetes.io/managed-by: kustomize

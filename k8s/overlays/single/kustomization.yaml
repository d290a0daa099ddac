# Every role in one process, on one volume.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vitrine
resources: [../../base/namespace, server, volume.yaml]
# docs/kubernetes.md says what each of these needs.
components:
  # - ../../components/ingress
  # - ../../components/gateway-api
  # - ../../components/backup
  # - ../../components/restore
  # - ../../components/prometheus-operator
  # - ../../components/dashboards
  # - ../../components/eks-pod-identity
patches:
  # A restore writes to the server's volume.
  - target: {kind: Job}
    patch: |
      - {op: add, path: /spec/template/spec/volumes/-, value: {name: data, persistentVolumeClaim: {claimName: vitrine}}}
      - {op: add, path: /spec/template/spec/containers/0/volumeMounts/-, value: {name: data, mountPath: /var/lib/vitrine}}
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

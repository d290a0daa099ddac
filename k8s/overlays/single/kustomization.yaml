# Every role in one process, on one volume.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vitrine
resources: [../../base, volume.yaml]
patches:
  - path: deployment.yaml
images:
  # Build deploy/Dockerfile, push it, and name it here.
  - {name: vitrine, newName: registry.example/vitrine, newTag: 0.1.0}
configMapGenerator:
  - name: vitrine
    files: [vitrine.toml]
labels:
  - includeTemplates: true
    pairs:
      app.kubernetes.io/name: vitrine
      app.kubernetes.io/instance: vitrine
      app.kubernetes.io/part-of: vitrine
      app.kubernetes.io/version: 0.1.0
      app.kubernetes.io/managed-by: kustomize
  # The one process is the front door.
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: composer

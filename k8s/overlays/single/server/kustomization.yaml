# The one process, which is also the front door.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../../base/server]
patches:
  - path: deployment.yaml
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: composer

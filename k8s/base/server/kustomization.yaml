# A set of identical processes. A mesh has one for each role.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [deployment.yaml]
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: vitrine

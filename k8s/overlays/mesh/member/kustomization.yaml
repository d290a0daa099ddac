# What the roles have in common. Each of ../roles gives it a name and a component label.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../../base/server, service.yaml, disruption-budget.yaml]
patches:
  - path: deployment.yaml
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/name: vitrine

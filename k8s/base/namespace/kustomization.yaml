# What every installation has once.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, services.yaml, network-policies.yaml]
labels:
  - pairs:
      app.kubernetes.io/name: vitrine

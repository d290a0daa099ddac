apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -cards
resources: [../../member]
# Each replica does all of the background work, so more of them would not lower their CPU.
replicas: [{name: vitrine, count: 2}]
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: cards
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: "1", memory: 4Gi, ephemeral-storage: 4Gi}, limits: {memory: 4Gi}}

apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -harvester
resources: [../../member]
# A second replica would fetch everything again, so the old pod goes before the new one comes.
replicas: [{name: vitrine, count: 1}]
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: harvester
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/strategy
        value: {type: Recreate}
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: "500m", memory: 2Gi, ephemeral-storage: 8Gi}, limits: {memory: 2Gi}}

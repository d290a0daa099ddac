apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -composer
resources: [../../member]
components: [../../autoscaling]
labels:
  - includeSelectors: true
    pairs:
      app.kubernetes.io/component: composer
patches:
  - target: {kind: Deployment}
    patch: |
      - op: replace
        path: /spec/template/spec/containers/0/resources
        value: {requests: {cpu: "1", memory: 2Gi, ephemeral-storage: 4Gi}, limits: {memory: 2Gi}}

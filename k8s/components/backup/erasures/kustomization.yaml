apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
nameSuffix: -erasures
resources: [../job]
patches:
  - target: {kind: CronJob}
    patch: |
      - {op: replace, path: /spec/schedule, value: "47 * * * *"}
      - {op: add, path: /spec/jobTemplate/spec/template/spec/initContainers/0/args/-, value: --erasures-only}
      - {op: replace, path: /spec/jobTemplate/spec/template/spec/containers/0/env/0/value, value: erasures}
      - {op: replace, path: /spec/jobTemplate/spec/template/spec/containers/0/resources/requests/ephemeral-storage, value: 1Gi}

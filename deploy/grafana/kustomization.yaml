# For k8s/components/dashboards. Kustomize reads only files that lie below this one.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
generatorOptions:
  disableNameSuffixHash: true
  labels: {grafana_dashboard: "1"}
configMapGenerator:
  - {name: vitrine-dashboard-pages, files: [vitrine-pages.json=dashboards/pages.json]}
  - {name: vitrine-dashboard-freshness, files: [vitrine-freshness.json=dashboards/freshness.json]}

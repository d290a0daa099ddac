# The dashboards, as ConfigMaps that Grafana's sidecar finds.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [../../../deploy/grafana]

# The public route, through the Gateway API.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [gateway.yaml, routes.yaml]

# The mesh's own authority, and the certificate that its roles show each other.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [certificates.yaml]

# One server in its namespace. An overlay adds the ConfigMap "vitrine", and names the image.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace, server]

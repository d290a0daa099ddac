# Lets pods reach the agent that gives out their AWS credentials.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [network-policy.yaml]

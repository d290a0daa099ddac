apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: vitrine
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: vitrine
  podMetricsEndpoints:
    - port: admin
      interval: 15s
      relabelings:
        # The alerts expect this job.
        - {targetLabel: job, replacement: vitrine}
        - {targetLabel: role, sourceLabels: [__meta_kubernetes_pod_label_app_kubernetes_io_component]}

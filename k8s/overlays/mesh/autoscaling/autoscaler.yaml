apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: vitrine
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: vitrine}
  minReplicas: 2
  # No more profile replicas than kafka.partitions can fold events.
  maxReplicas: 12
  metrics:
    - type: Resource
      resource:
        name: cpu
        target: {type: Utilization, averageUtilization: 60}
  behavior:
    scaleDown:
      stabilizationWindowSeconds: 600
      policies: [{type: Pods, value: 1, periodSeconds: 60}]

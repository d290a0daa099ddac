# Headless, so that callers see each replica and balance their calls, not just their connections.
apiVersion: v1
kind: Service
metadata:
  name: vitrine
spec:
  clusterIP: None
  # A replica whose fold is stalled is not ready, but still serves profiles. One that is starting takes no call.
  publishNotReadyAddresses: true
  ports:
    - {name: mesh, port: 8082, targetPort: mesh}
    - {name: admin, port: 8081, targetPort: admin}

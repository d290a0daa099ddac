apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: vitrine
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests: {storage: 20Gi}

apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitrine
spec:
  # Only one process can open the data folder.
  replicas: 1
  strategy: {type: Recreate}
  template:
    spec:
      containers:
        - name: vitrine
          volumeMounts:
            - {name: data, mountPath: /var/lib/vitrine}
      volumes:
        - name: data
          persistentVolumeClaim: {claimName: vitrine}

apiVersion: v1
kind: Service
metadata:
  name: aerospike
spec:
  clusterIP: None
  # The members must find each other before any is ready.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: aerospike}
  ports: [{name: clients, port: 3000, targetPort: clients}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aerospike
spec:
  maxUnavailable: 1
  selector: {matchLabels: {app.kubernetes.io/name: aerospike}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aerospike
spec:
  serviceName: aerospike
  replicas: 3
  podManagementPolicy: Parallel
  # Kubernetes cannot see when a node has its copies back. Delete one pod at a time, once migrations have ended.
  updateStrategy: {type: OnDelete}
  selector: {matchLabels: {app.kubernetes.io/name: aerospike}}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aerospike}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 120
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector: {matchLabels: {app.kubernetes.io/name: aerospike}}
      containers:
        - name: aerospike
          image: aerospike/aerospike-server:8.1
          args: [--config-file, /opt/aerospike/etc/aerospike.conf]
          env: [{name: AEROSPIKE_TELEMETRY, value: "FALSE"}]
          ports: [{name: clients, containerPort: 3000}]
          readinessProbe: {tcpSocket: {port: clients}}
          resources:
            requests: {cpu: 500m, memory: 4Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - {name: config, mountPath: /opt/aerospike/etc, readOnly: true}
            - {name: data, mountPath: /opt/aerospike/data}
      volumes:
        - name: config
          configMap: {name: aerospike}
  volumeClaimTemplates:
    - metadata: {name: data}
      spec:
        accessModes: [ReadWriteOnce]
        resources: {requests: {storage: 20Gi}}

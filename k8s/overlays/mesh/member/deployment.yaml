apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitrine
spec:
  strategy:
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  # Cluster DNS caches for up to 30 s, and callers must know a new pod before an old one goes.
  minReadySeconds: 35
  template:
    spec:
      topologySpreadConstraints:
        - topologyKey: topology.kubernetes.io/zone
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector: {matchLabels: {app.kubernetes.io/name: vitrine}}
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          matchLabelKeys: [pod-template-hash]
          labelSelector: {matchLabels: {app.kubernetes.io/name: vitrine}}
      containers:
        - name: vitrine
          args: [serve, --role, $(ROLE)]
          env:
            - name: ROLE
              valueFrom:
                fieldRef: {fieldPath: "metadata.labels['app.kubernetes.io/component']"}
          ports:
            - {name: mesh, containerPort: 8082}
          volumeMounts:
            - {name: mesh-tls, mountPath: /run/vitrine/mesh, readOnly: true}
      volumes:
        - name: mesh-tls
          secret: {secretName: vitrine-mesh-tls, defaultMode: 0440}

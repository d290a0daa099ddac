apiVersion: apps/v1
kind: Deployment
metadata:
  name: vitrine
spec:
  # A large catalogue takes minutes to fetch, check and index. A rollout waits as long as the start-up probe.
  progressDeadlineSeconds: 1800
  template:
    metadata:
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "8081"
    spec:
      serviceAccountName: vitrine
      enableServiceLinks: false
      # Longer than drain_pause, drain_timeout and a last snapshot together.
      terminationGracePeriodSeconds: 60
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        fsGroupChangePolicy: OnRootMismatch
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: vitrine
          image: vitrine
          args: [serve]
          env:
            - {name: VITRINE_CONFIG, value: /etc/vitrine/vitrine.toml}
          envFrom:
            - secretRef: {name: vitrine-bucket, optional: true}
          ports:
            - {name: storefront, containerPort: 8080}
            - {name: admin, containerPort: 8081}
          # One process answers no probe until it has read its data folder.
          startupProbe:
            httpGet: {path: /healthz, port: admin}
            periodSeconds: 5
            timeoutSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: admin}
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: admin}
            periodSeconds: 2
            timeoutSeconds: 2
          # No CPU limit: throttling would show in pages' latency.
          resources:
            requests: {cpu: 500m, memory: 2Gi, ephemeral-storage: 5Gi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: config, mountPath: /etc/vitrine, readOnly: true}
            - {name: secrets, mountPath: /run/vitrine/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: vitrine}
        - name: secrets
          secret: {secretName: vitrine, defaultMode: 0440}
        # It holds feeds' files and a role's catalogue segments, on the node's disk. ephemeral-storage reserves the room.
        - name: tmp
          emptyDir: {}

apiVersion: batch/v1
kind: CronJob
metadata:
  name: vitrine
spec:
  schedule: "17 3 * * *"
  timeZone: Etc/UTC
  concurrencyPolicy: Forbid
  jobTemplate:
    spec:
      backoffLimit: 3
      activeDeadlineSeconds: 14400
      template:
        metadata:
          labels:
            app.kubernetes.io/component: backup
        spec:
          # A backup replaces no file, so each try needs a new pod.
          restartPolicy: Never
          serviceAccountName: vitrine
          enableServiceLinks: false
          securityContext:
            runAsNonRoot: true
            runAsUser: 65532
            runAsGroup: 65532
            fsGroup: 65532
            seccompProfile: {type: RuntimeDefault}
          initContainers:
            - name: save
              image: vitrine
              workingDir: /tmp
              args: [backup, saved, --to, "http://vitrine-admin.vitrine:8081"]
              env:
                - name: VITRINE_KEY
                  valueFrom: {secretKeyRef: {name: vitrine, key: admin-key}}
              resources:
                requests: {cpu: 100m, memory: 256Mi}
              securityContext: &confined
                allowPrivilegeEscalation: false
                readOnlyRootFilesystem: true
                capabilities: {drop: [ALL]}
              volumeMounts: [{name: tmp, mountPath: /tmp}]
          containers:
            - name: upload
              image: rclone/rclone:1.73.3
              workingDir: /tmp
              # Old files go only once a new one has arrived.
              command:
                - sh
                - -ec
                - |
                  rclone copyto saved ":s3:$DESTINATION/$(date -u +%Y-%m-%dT%H%M%SZ).$EXTENSION"
                  rclone delete ":s3:$DESTINATION" --include "/*.$EXTENSION" --min-age "$KEEP"
              env:
                - {name: EXTENSION, value: backup}
                - {name: RCLONE_CONFIG, value: /dev/null}
                - {name: RCLONE_S3_ENV_AUTH, value: "true"}
                - {name: RCLONE_S3_NO_CHECK_BUCKET, value: "true"}
              envFrom:
                - configMapRef: {name: vitrine-backup}
                - secretRef: {name: vitrine-bucket, optional: true}
              resources:
                requests: {cpu: 100m, memory: 256Mi, ephemeral-storage: 10Gi}
              securityContext: *confined
              volumeMounts: [{name: tmp, mountPath: /tmp}]
          volumes:
            - name: tmp
              emptyDir: {}

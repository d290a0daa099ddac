apiVersion: batch/v1
kind: Job
metadata:
  name: vitrine-restore
spec:
  backoffLimit: 2
  template:
    metadata:
      labels:
        app.kubernetes.io/component: restore
    spec:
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
        - name: download
          image: rclone/rclone:1.73.3
          workingDir: /tmp
          # A file's name is its time, so the last is the latest.
          command:
            - sh
            - -ec
            - |
              for extension in backup erasures; do
                latest=$(rclone lsf ":s3:$DESTINATION" --files-only --include "/*.$extension" |
                  awk -v before="$BEFORE" 'before == "" || $0 < before' | sort | tail -n 1)
                [ -n "$latest" ] || { echo "$DESTINATION has no .$extension file" >&2; exit 1; }
                rclone copyto ":s3:$DESTINATION/$latest" "latest.$extension"
              done
          env:
            # To pass over later files, such as an empty server's, give a time in UTC as they do: 2027-01-31T0900.
            - {name: BEFORE, value: ""}
            - {name: RCLONE_CONFIG, value: /dev/null}
            - {name: RCLONE_S3_ENV_AUTH, value: "true"}
          envFrom:
            - configMapRef: {name: vitrine-backup}
            - secretRef: {name: vitrine-bucket, optional: true}
          resources:
            requests: {cpu: 100m, memory: 256Mi}
          securityContext: &confined
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts: [{name: tmp, mountPath: /tmp}]
      containers:
        - name: vitrine
          image: vitrine
          workingDir: /tmp
          args: [restore, latest.backup, --erasures, latest.erasures]
          env:
            - {name: VITRINE_CONFIG, value: /etc/vitrine/vitrine.toml}
          envFrom:
            - secretRef: {name: vitrine-bucket, optional: true}
          resources:
            requests: {cpu: 500m, memory: 2Gi, ephemeral-storage: 10Gi}
          securityContext: *confined
          volumeMounts:
            - {name: config, mountPath: /etc/vitrine, readOnly: true}
            - {name: secrets, mountPath: /run/vitrine/secrets, readOnly: true}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: config
          configMap: {name: vitrine}
        - name: secrets
          secret: {secretName: vitrine, defaultMode: 0440}
        - name: tmp
          emptyDir: {}

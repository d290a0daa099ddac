# A daily backup and an hourly copy of the erasure ledger, in a bucket.
apiVersion: kustomize.config.k8s.io/v1alpha1
kind: Component
resources: [full, erasures, network-policy.yaml]
configMapGenerator:
  - name: vitrine-backup
    literals:
      # The bucket, and a folder that holds nothing else.
      - DESTINATION=vitrine/backups
      # An erased shopper stays in earlier backups, so none is kept for more than 30 days.
      - KEEP=29d
      - RCLONE_S3_REGION=eu-west-1
      # For another store, set the provider to Other, and add RCLONE_S3_ENDPOINT.
      - RCLONE_S3_PROVIDER=AWS

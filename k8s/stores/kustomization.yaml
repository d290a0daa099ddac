# Three Kafka brokers and three Aerospike nodes, for a cluster that has neither.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: vitrine-stores
resources: [namespace.yaml, kafka.yaml, aerospike.yaml]
configMapGenerator:
  - name: aerospike
    files: [aerospike.conf]

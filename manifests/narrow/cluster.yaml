apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hopwise-agent-hopwise-system
rules:
  # Every write to a product is made as a ServiceAccount of this name. Whoever can commit can
  # pick any of them, so the limit is the sum of their rights.
  - apiGroups: [""]
    resources: [serviceaccounts]
    resourceNames: [hopwise-deployer]
    verbs: [impersonate]

  # The agent has one watch for each kind that a product has, in all namespaces. Add your
  # products' kinds. Secrets are left out, as this would let it read every one in the cluster.
  - apiGroups: [""]
    resources: [configmaps, services, serviceaccounts, persistentvolumeclaims]
    verbs: [get, list, watch]
  - apiGroups: [apps]
    resources: [deployments, statefulsets, daemonsets, replicasets]
    verbs: [get, list, watch]
  - apiGroups: [batch]
    resources: [jobs, cronjobs]
    verbs: [get, list, watch]
  - apiGroups: [networking.k8s.io]
    resources: [ingresses, networkpolicies]
    verbs: [get, list, watch]
  - apiGroups: [policy]
    resources: [poddisruptionbudgets]
    verbs: [get, list, watch]

  # What it reads about any product: whether the namespace exists, why pods do not start,
  # whether an autoscaler owns replicas, and whether a claim waits for its first consumer.
  - apiGroups: [""]
    resources: [namespaces, pods, events]
    verbs: [get, list, watch]
  - apiGroups: [autoscaling]
    resources: [horizontalpodautoscalers]
    verbs: [get, list, watch]
  - apiGroups: [storage.k8s.io]
    resources: [storageclasses]
    verbs: [get, list]

  # Before it deletes an object, it looks for data that would go with it. If it may not list one of
  # these kinds, it keeps each custom resource that leaves a release.
  - apiGroups: [""]
    resources: [persistentvolumes]
    verbs: [list]
  - apiGroups:
      - acid.zalan.do
      - clickhouse.altinity.com
      - elasticsearch.k8s.elastic.co
      - k8s.mariadb.com
      - postgresql.cnpg.io
      - psmdb.percona.com
      - pxc.percona.com
      - kafka.strimzi.io
      - rabbitmq.com
      - ceph.rook.io
      - longhorn.io
      - minio.min.io
      - objectbucket.io
      - snapshot.storage.k8s.io
      - cluster.x-k8s.io
    resources: ["*"]
    verbs: [list]

  # It reads the CRDs of products' kinds, and keeps its own up to date.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    verbs: [get, list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [installations.hopwise.dev]
    verbs: [create, patch]

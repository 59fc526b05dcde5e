# The kinds that hold data, whatever they own: deleting one deletes a database, a topic, a bucket or a cluster's machines.
# A kind that keeps its data in claims that it owns needs no entry, but one here lets a review know it without a cluster.
kinds:
  # Databases
  acid.zalan.do: [postgresql]
  clickhouse.altinity.com: [ClickHouseInstallation]
  elasticsearch.k8s.elastic.co: [Elasticsearch]
  k8s.mariadb.com: [MariaDB, Database]
  postgresql.cnpg.io: [Cluster, Database]
  psmdb.percona.com: [PerconaServerMongoDB]
  pxc.percona.com: [PerconaXtraDBCluster]
  # Messaging
  kafka.strimzi.io: [Kafka, KafkaNodePool, KafkaTopic]
  rabbitmq.com: [RabbitmqCluster, Queue, SuperStream, Vhost]
  # Storage
  ceph.rook.io: [CephCluster, CephBlockPool, CephBlockPoolRadosNamespace, CephFilesystem, CephFilesystemSubVolumeGroup, CephObjectStore]
  longhorn.io: [Volume, Backup]
  minio.min.io: [Tenant]
  objectbucket.io: [ObjectBucketClaim]
  snapshot.storage.k8s.io: [VolumeSnapshot, VolumeSnapshotContent]
  # Platforms
  cluster.x-k8s.io: [Cluster]

# A custom resource with one of these fields holds data too. They mark Crossplane's managed resources, and the composites
# and claims that stand for such resources.
fields: [/spec/forProvider, /spec/resourceRefs, /spec/crossplane/resourceRefs, /spec/compositeDeletePolicy]

# The built-in rules of health, in the form that a release's rules have. The first that selects an object judges it.
# An apiVersion selects by its group. A status of an earlier generation never reaches a rule, and a missing field means
# "not yet". Give failed only for what is final: an old failure, from before a fix, must not fail that fix.
rules:
  # Certificates and secrets
  - name: cert-manager-issuer
    select: {apiVersion: cert-manager.io/v1, kind: Issuer}
    healthy: &ready object.status.conditions.exists(c, c.type == "Ready" && c.status == "True")
  - {name: cert-manager-clusterissuer, select: {apiVersion: cert-manager.io/v1, kind: ClusterIssuer}, healthy: *ready}
  - name: cert-manager-certificate
    select: {apiVersion: cert-manager.io/v1, kind: Certificate}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "Issuing" && c.status == "True")
  - {name: external-secrets-externalsecret, select: {apiVersion: external-secrets.io/v1, kind: ExternalSecret}, healthy: *ready}
  - {name: external-secrets-clusterexternalsecret, select: {apiVersion: external-secrets.io/v1, kind: ClusterExternalSecret}, healthy: *ready}
  - {name: external-secrets-secretstore, select: {apiVersion: external-secrets.io/v1, kind: SecretStore}, healthy: *ready}
  - {name: external-secrets-clustersecretstore, select: {apiVersion: external-secrets.io/v1, kind: ClusterSecretStore}, healthy: *ready}
  - {name: external-secrets-pushsecret, select: {apiVersion: external-secrets.io/v1, kind: PushSecret}, healthy: *ready}
  - name: sealed-secret
    select: {apiVersion: bitnami.com/v1alpha1, kind: SealedSecret}
    healthy: object.status.conditions.exists(c, c.type == "Synced" && c.status == "True")

  # Databases
  - name: cloudnative-pg-hibernated
    select: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster, where: 'object.metadata.?annotations[?"cnpg.io/hibernation"].orValue("") == "on"'}
    healthy: object.status.conditions.exists(c, c.type == "cnpg.io/hibernation" && c.status == "True")
  - name: cloudnative-pg-cluster
    select: {apiVersion: postgresql.cnpg.io/v1, kind: Cluster}
    healthy: >-
      object.status.phase == "Cluster in healthy state" &&
      object.status.readyInstances == object.spec.instances &&
      (!has(object.spec.imageName) || !has(object.status.image) || object.status.image == object.spec.imageName)
  - name: zalando-postgresql
    select: {apiVersion: acid.zalan.do/v1, kind: postgresql}
    healthy: object.status.PostgresClusterStatus == "Running"
  - name: percona-mongodb
    select: {apiVersion: psmdb.percona.com/v1, kind: PerconaServerMongoDB}
    healthy: >-
      object.status.state == (object.spec.?pause.orValue(false) ? "paused" : "ready") &&
      (!has(object.status.mongoImage) || object.status.mongoImage == object.spec.image)
  - name: percona-xtradb
    select: {apiVersion: pxc.percona.com/v1, kind: PerconaXtraDBCluster}
    healthy: >-
      object.status.state == (object.spec.?pause.orValue(false) ? "paused" : "ready") &&
      object.status.?pxc.image.orValue("") in ["", object.spec.?pxc.image.orValue("")]
  - name: mariadb
    select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: MariaDB}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "Updated" && c.reason == "Updating")
  - {name: mariadb-database, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: Database}, healthy: *ready}
  - {name: mariadb-user, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: User}, healthy: *ready}
  - {name: mariadb-grant, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: Grant}, healthy: *ready}
  - {name: mariadb-maxscale, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: MaxScale}, healthy: *ready}
  - name: clickhouse
    select: {apiVersion: clickhouse.altinity.com/v1, kind: ClickHouseInstallation}
    healthy: object.status.status == "Completed"
  - name: elasticsearch
    select: {apiVersion: elasticsearch.k8s.elastic.co/v1, kind: Elasticsearch}
    healthy: >-
      object.status.phase == "Ready" &&
      object.status.health == "green" &&
      object.status.availableNodes >= object.spec.nodeSets.map(s, lists.range(s.?count.orValue(0))).flatten().size() &&
      (!has(object.status.version) || object.status.version == object.spec.version)

  # Messaging
  - name: rabbitmq-cluster
    select: {apiVersion: rabbitmq.com/v1beta1, kind: RabbitmqCluster}
    healthy: >-
      object.status.conditions.exists(c, c.type == "ClusterAvailable" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "AllReplicasReady" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "ReconcileSuccess" && c.status == "True")
  - name: strimzi-kafka
    select: {apiVersion: kafka.strimzi.io/v1, kind: Kafka}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      (!has(object.status.kafkaVersion) || !has(object.spec.kafka.version) || object.status.kafkaVersion == object.spec.kafka.version)
  - {name: strimzi-kafkatopic, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaTopic}, healthy: *ready}
  - {name: strimzi-kafkauser, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaUser}, healthy: *ready}
  - {name: strimzi-kafkaconnect, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnect}, healthy: *ready}
  - {name: strimzi-kafkaconnector, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaConnector}, healthy: *ready}
  - {name: strimzi-kafkabridge, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaBridge}, healthy: *ready}
  - {name: strimzi-kafkamirrormaker2, select: {apiVersion: kafka.strimzi.io/v1, kind: KafkaMirrorMaker2}, healthy: *ready}

  # Storage
  - name: rook-cluster
    select: {apiVersion: ceph.rook.io/v1, kind: CephCluster}
    healthy: >-
      object.status.phase in ["Ready", "Connected"] &&
      object.status.ceph.health == "HEALTH_OK" &&
      (!has(object.spec.cephVersion) || !has(object.spec.cephVersion.image) || object.status.version.image == object.spec.cephVersion.image)
  - name: rook-cephblockpool
    select: {apiVersion: ceph.rook.io/v1, kind: CephBlockPool}
    healthy: &rook object.status.phase in ["Ready", "Connected"]
  - {name: rook-cephfilesystem, select: {apiVersion: ceph.rook.io/v1, kind: CephFilesystem}, healthy: *rook}
  - {name: rook-cephobjectstore, select: {apiVersion: ceph.rook.io/v1, kind: CephObjectStore}, healthy: *rook}
  - {name: rook-cephobjectstoreuser, select: {apiVersion: ceph.rook.io/v1, kind: CephObjectStoreUser}, healthy: *rook}
  - name: minio-tenant
    select: {apiVersion: minio.min.io/v2, kind: Tenant}
    healthy: object.status.currentState == "Initialized"
  - name: snapshot-volumesnapshot
    select: {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshot}
    healthy: &snapshot object.status.readyToUse
  - {name: snapshot-volumesnapshotcontent, select: {apiVersion: snapshot.storage.k8s.io/v1, kind: VolumeSnapshotContent}, healthy: *snapshot}

  # Backups
  - name: velero-backup
    select: {apiVersion: velero.io/v1, kind: Backup}
    healthy: object.status.phase == "Completed"
    failed: object.status.phase in ["Failed", "PartiallyFailed", "FailedValidation"]
  - name: cloudnative-pg-backup
    select: {apiVersion: postgresql.cnpg.io/v1, kind: Backup}
    healthy: object.status.phase == "completed"
    failed: object.status.phase == "failed"
  - name: mariadb-schedule
    select: {apiVersion: k8s.mariadb.com/v1alpha1, where: 'has(object.spec.schedule)'}
    healthy: object.status.conditions.exists(c, c.type == "Complete" && !c.reason.endsWith("Failed") && c.message != "Failed")
  - name: mariadb-backup
    select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: Backup}
    healthy: &mariadb-job >-
      object.status.conditions.exists(c, c.type == "Complete" && c.status == "True" && !c.reason.endsWith("Failed"))
    failed: &mariadb-job-failed object.status.conditions.exists(c, c.type == "Complete" && c.reason == "JobFailed")
  - {name: mariadb-physicalbackup, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: PhysicalBackup}, healthy: *mariadb-job, failed: *mariadb-job-failed}
  - {name: mariadb-restore, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: Restore}, healthy: *mariadb-job, failed: *mariadb-job-failed}
  - {name: mariadb-sqljob, select: {apiVersion: k8s.mariadb.com/v1alpha1, kind: SqlJob}, healthy: *mariadb-job, failed: *mariadb-job-failed}
  - name: k8up-backup
    select: {apiVersion: k8up.io/v1, kind: Backup}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Completed" && c.status == "True" && c.reason == "Succeeded")
    failed: object.status.conditions.exists(c, c.type == "Completed" && c.reason == "Failed")

  # Monitoring
  - name: prometheus-operator-prometheus
    select: {apiVersion: monitoring.coreos.com/v1, kind: Prometheus}
    healthy: &prometheus-operator >-
      object.status.conditions.exists(c, c.type == "Available" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "Reconciled" && c.status == "True") &&
      object.status.?updatedReplicas.orValue(0) >= object.status.?replicas.orValue(0)
  - {name: prometheus-operator-alertmanager, select: {apiVersion: monitoring.coreos.com/v1, kind: Alertmanager}, healthy: *prometheus-operator}
  - {name: prometheus-operator-prometheusagent, select: {apiVersion: monitoring.coreos.com/v1, kind: PrometheusAgent}, healthy: *prometheus-operator}
  - {name: prometheus-operator-thanosruler, select: {apiVersion: monitoring.coreos.com/v1, kind: ThanosRuler}, healthy: *prometheus-operator}
  - name: victoriametrics-vmagent
    select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAgent}
    healthy: &victoriametrics >-
      object.status.?updateStatus.or(object.status.?singleStatus).or(object.status.?clusterStatus).orValue("")
      in ["operational", "paused"]
  - {name: victoriametrics-vmalert, select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAlert}, healthy: *victoriametrics}
  - {name: victoriametrics-vmalertmanager, select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAlertmanager}, healthy: *victoriametrics}
  - {name: victoriametrics-vmauth, select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMAuth}, healthy: *victoriametrics}
  - {name: victoriametrics-vmcluster, select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMCluster}, healthy: *victoriametrics}
  - {name: victoriametrics-vmsingle, select: {apiVersion: operator.victoriametrics.com/v1beta1, kind: VMSingle}, healthy: *victoriametrics}
  - name: grafana
    select: {apiVersion: grafana.integreatly.org/v1beta1, kind: Grafana}
    healthy: object.status.stage == "complete" && object.status.stageStatus == "success"
  - name: grafana-without-instance
    select: {apiVersion: grafana.integreatly.org/v1beta1, where: 'object.?status.NoMatchingInstances.orValue(false)'}
    healthy: >-
      !object.status.NoMatchingInstances
  - name: opentelemetry-collector
    select: {apiVersion: opentelemetry.io/v1beta1, kind: OpenTelemetryCollector}
    healthy: >-
      object.spec.?mode.orValue("") == "sidecar" ||
      (object.spec.?mode.orValue("") == "daemonset" && has(object.status.version) && !object.status.?scale.statusReplicas.hasValue()) ||
      object.status.scale.statusReplicas.split("/")[0] == object.status.scale.statusReplicas.split("/")[1]

  # Delivery. A Rollout of before version 1.0 has no phase, and is left to the conventions.
  - name: argo-rollout
    select: {apiVersion: argoproj.io/v1alpha1, kind: Rollout, where: 'object.?status.phase.hasValue() || !object.?status.conditions.hasValue()'}
    healthy: >-
      object.status.phase == "Healthy" &&
      (!has(object.status.workloadObservedGeneration) || object.status.workloadObservedGeneration ==
      object.metadata.?annotations[?"rollout.argoproj.io/workload-generation"].orValue(object.status.workloadObservedGeneration))
    failed: object.status.phase == "Degraded" && object.status.abort
  - name: argo-analysisrun
    select: {apiVersion: argoproj.io/v1alpha1, kind: AnalysisRun}
    healthy: &argo-run object.status.phase == "Successful"
    failed: &argo-run-failed object.status.phase in ["Failed", "Error"]
  - {name: argo-experiment, select: {apiVersion: argoproj.io/v1alpha1, kind: Experiment}, healthy: *argo-run, failed: *argo-run-failed}
  - name: flagger-canary
    select: {apiVersion: flagger.app/v1beta1, kind: Canary}
    healthy: object.status.phase in ["Initialized", "Succeeded"]
  - name: flux-helmrelease
    select: {apiVersion: helm.toolkit.fluxcd.io/v2, kind: HelmRelease}
    healthy: &flux >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "Reconciling" && c.status == "True")
    failed: &flux-failed object.status.conditions.exists(c, c.type == "Stalled" && c.status == "True")
  - {name: flux-kustomization, select: {apiVersion: kustomize.toolkit.fluxcd.io/v1, kind: Kustomization}, healthy: *flux, failed: *flux-failed}
  - {name: flux-oci-helmrepository, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository, where: 'object.spec.?type.orValue("") == "oci"'}, healthy: "true"}
  - {name: flux-gitrepository, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: GitRepository}, healthy: *flux, failed: *flux-failed}
  - {name: flux-ocirepository, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: OCIRepository}, healthy: *flux, failed: *flux-failed}
  - {name: flux-helmrepository, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmRepository}, healthy: *flux, failed: *flux-failed}
  - {name: flux-helmchart, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: HelmChart}, healthy: *flux, failed: *flux-failed}
  - {name: flux-bucket, select: {apiVersion: source.toolkit.fluxcd.io/v1, kind: Bucket}, healthy: *flux, failed: *flux-failed}

  # Gateway API. A parent whose conditions are of an earlier generation is one that the route has left.
  - name: gateway-class
    select: {apiVersion: gateway.networking.k8s.io/v1, kind: GatewayClass}
    healthy: object.status.conditions.exists(c, c.type == "Accepted" && c.status == "True")
  - name: gateway
    select: {apiVersion: gateway.networking.k8s.io/v1, kind: Gateway}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Accepted" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "Programmed" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "ResolvedRefs" && c.status != "True") &&
      object.status.?listeners.orValue([]).all(l,
      l.conditions.all(c, !(c.type in ["Accepted", "Programmed", "ResolvedRefs"]) || c.status == "True"))
  - name: gateway-httproute
    select: {apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute}
    healthy: &route >-
      object.status.parents.exists(p, p.conditions.exists(c, c.type == "Accepted")) &&
      object.status.parents.all(p, p.conditions.all(c,
      !(c.type in ["Accepted", "Programmed", "ResolvedRefs"]) || c.status == "True" ||
      (has(c.observedGeneration) && c.observedGeneration < object.metadata.?generation.orValue(0))))
  - {name: gateway-grpcroute, select: {apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute}, healthy: *route}
  - {name: gateway-tlsroute, select: {apiVersion: gateway.networking.k8s.io/v1, kind: TLSRoute}, healthy: *route}
  - {name: gateway-tcproute, select: {apiVersion: gateway.networking.k8s.io/v1, kind: TCPRoute}, healthy: *route}
  - {name: gateway-udproute, select: {apiVersion: gateway.networking.k8s.io/v1, kind: UDPRoute}, healthy: *route}

  # Platforms
  - name: crossplane-provider
    select: {apiVersion: pkg.crossplane.io/v1, kind: Provider}
    healthy: &crossplane-package >-
      object.status.conditions.exists(c, c.type == "Installed" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "Healthy" && c.status == "True")
  - {name: crossplane-configuration, select: {apiVersion: pkg.crossplane.io/v1, kind: Configuration}, healthy: *crossplane-package}
  - {name: crossplane-function, select: {apiVersion: pkg.crossplane.io/v1, kind: Function}, healthy: *crossplane-package}
  - name: keycloak
    select: {apiVersion: k8s.keycloak.org/v2alpha1, kind: Keycloak}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Ready" && string(c.status) in ["True", "true"]) &&
      !object.status.conditions.exists(c, c.type in ["HasErrors", "RollingUpdate"] && string(c.status) in ["True", "true"])
  - name: keda-scaledobject
    select: {apiVersion: keda.sh/v1alpha1, kind: ScaledObject}
    healthy: &keda >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "Fallback" && c.status == "True")
  - {name: keda-scaledjob, select: {apiVersion: keda.sh/v1alpha1, kind: ScaledJob}, healthy: *keda}
  - {name: karpenter-nodepool, select: {apiVersion: karpenter.sh/v1, kind: NodePool}, healthy: *ready}
  - {name: karpenter-nodeclaim, select: {apiVersion: karpenter.sh/v1, kind: NodeClaim}, healthy: *ready}
  - {name: kyverno-policy, select: {apiVersion: kyverno.io/v1, kind: Policy}, healthy: *ready}
  - {name: kyverno-clusterpolicy, select: {apiVersion: kyverno.io/v1, kind: ClusterPolicy}, healthy: *ready}
  - name: knative-knativeserving
    select: {apiVersion: operator.knative.dev/v1beta1, kind: KnativeServing}
    healthy: &knative >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      (object.?spec.version.orValue("") in ["", "latest"] || (object.status.version + ".").startsWith(object.spec.version + "."))
  - {name: knative-knativeeventing, select: {apiVersion: operator.knative.dev/v1beta1, kind: KnativeEventing}, healthy: *knative}
  - name: kubevirt
    select: {apiVersion: kubevirt.io/v1, kind: KubeVirt}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Available" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type in ["Progressing", "Degraded"] && c.status == "True") &&
      object.status.observedKubeVirtVersion == object.status.targetKubeVirtVersion &&
      (!has(object.spec.imageTag) || object.status.observedKubeVirtVersion == object.spec.imageTag)
  - name: olm-subscription
    select: {apiVersion: operators.coreos.com/v1alpha1, kind: Subscription}
    healthy: >-
      object.status.installedCSV != "" &&
      (object.status.installedCSV == object.status.currentCSV || object.spec.?installPlanApproval.orValue("") == "Manual") &&
      !object.status.?conditions.orValue([]).exists(c,
      c.type in ["CatalogSourcesUnhealthy", "InstallPlanFailed", "ResolutionFailed"] && c.status == "True")
  - name: cluster-api-cluster
    select: {apiVersion: cluster.x-k8s.io/v1beta2, kind: Cluster}
    healthy: >-
      object.status.phase == "Provisioned" &&
      object.status.conditions.exists(c, c.type in ["Available", "Ready"] && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "RollingOut" && c.status == "True") &&
      !object.status.conditions.exists(c, c.type == "TopologyReconciled" && c.status != "True")
  - name: crossplane-managed-resource
    select: {where: 'object.?spec.forProvider.hasValue()'}
    healthy: >-
      object.status.conditions.exists(c, c.type == "Ready" && c.status == "True") &&
      object.status.conditions.exists(c, c.type == "Synced" && c.status == "True")

  # Configuration, for which usually no status is ever written
  - {name: prometheus-operator-servicemonitor, select: {apiVersion: monitoring.coreos.com/v1, kind: ServiceMonitor}, healthy: "true"}
  - {name: prometheus-operator-podmonitor, select: {apiVersion: monitoring.coreos.com/v1, kind: PodMonitor}, healthy: "true"}
  - {name: prometheus-operator-prometheusrule, select: {apiVersion: monitoring.coreos.com/v1, kind: PrometheusRule}, healthy: "true"}
  - {name: prometheus-operator-probe, select: {apiVersion: monitoring.coreos.com/v1, kind: Probe}, healthy: "true"}
  - {name: prometheus-operator-scrapeconfig, select: {apiVersion: monitoring.coreos.com/v1, kind: ScrapeConfig}, healthy: "true"}
  - {name: prometheus-operator-alertmanagerconfig, select: {apiVersion: monitoring.coreos.com/v1, kind: AlertmanagerConfig}, healthy: "true"}
  - {name: istio-networking, select: {apiVersion: networking.istio.io/v1}, healthy: "true"}
  - {name: istio-security, select: {apiVersion: security.istio.io/v1}, healthy: "true"}
  - {name: istio-telemetry, select: {apiVersion: telemetry.istio.io/v1}, healthy: "true"}
  - {name: istio-extensions, select: {apiVersion: extensions.istio.io/v1alpha1}, healthy: "true"}
  - {name: cilium-ciliumnetworkpolicy, select: {apiVersion: cilium.io/v2, kind: CiliumNetworkPolicy}, healthy: "true"}
  - {name: cilium-ciliumclusterwidenetworkpolicy, select: {apiVersion: cilium.io/v2, kind: CiliumClusterwideNetworkPolicy}, healthy: "true"}
  - {name: cilium-ciliumcidrgroup, select: {apiVersion: cilium.io/v2, kind: CiliumCIDRGroup}, healthy: "true"}
  - {name: cilium-ciliumenvoyconfig, select: {apiVersion: cilium.io/v2, kind: CiliumEnvoyConfig}, healthy: "true"}
  - {name: cilium-ciliumclusterwideenvoyconfig, select: {apiVersion: cilium.io/v2, kind: CiliumClusterwideEnvoyConfig}, healthy: "true"}
  - {name: cilium-ciliumnodeconfig, select: {apiVersion: cilium.io/v2, kind: CiliumNodeConfig}, healthy: "true"}

# Strimzi: the operator that runs Kafka
#
# Sources, in github.com/strimzi/strimzi-kafka-operator: CHANGELOG.md up to 1.2.0, and documentation/modules/upgrading,
# which has the upgrade paths and the conversion to the v1 API.
#
# Rehearsed: 0.48.0 -> 0.51.0 -> 1.0.1 with 200 KafkaTopics that were created as v1beta2, and 1.0.1 -> 1.2.0, from a
# git mirror, on a real API server where no container runs.
# Only from the docs: the conversion tool, what the operator does, and so the fields that the checks and the wait read.
#
# Strimzi's role bindings name the namespace myproject. To use another, set namespace in the cluster's entry, and add:
#   patches:
#     - target: {kind: "RoleBinding|ClusterRoleBinding"}
#       patch: '[{"op": "replace", "path": "/subjects/0/namespace", "value": "kafka"}]'
namespace: myproject
stops: [">=0.49 <1.0"] # Only these serve both v1beta2 and v1.

upstream:
  knownUpTo: "1.2"
  versions: ">=0.45"
  sources:
    - {url: https://github.com/strimzi/strimzi-kafka-operator.git, ref: "{{ .Version }}", paths: [install/cluster-operator]}

defaults:
  notes: >-
    The operator restarts every Kafka cluster. If it does not support a cluster's spec.kafka.version, the hop waits
    until you raise that.
  components:
    - {name: operator}
  checks:
    - name: kafka-ready
      expect: >-
        list('kafka.strimzi.io/v1beta2', 'Kafka', '').all(k,
          k.?status.?conditions.orValue([]).exists(c, c.type in ['Ready', 'ReconciliationPaused'] && c.status == 'True'))
      message: Every Kafka must be Ready, or paused. Fix what its status reports.
  actions:
    - name: kafka-updated
      after: operator
      timeout: 2h
      wait:
        until: >-
          list('kafka.strimzi.io/v1beta2', 'Kafka', '').all(k,
            k.?status.?conditions.orValue([]).exists(c, c.status == 'True' && (c.type == 'ReconciliationPaused' ||
              c.type == 'Ready' && k.status.?operatorLastSuccessfulVersion.orValue('') == version)))

defaultsFor:
  - {versions: ">=0.44", requires: {kubernetes: ">=1.25"}}
  - {versions: ">=0.48", requires: {kubernetes: ">=1.27"}}
  - {versions: ">=0.51", requires: {kubernetes: ">=1.30"}}
  - versions: ">=0.46 <1.0"
    checks:
      - name: kraft
        expect: >-
          list('kafka.strimzi.io/v1beta2', 'Kafka', '').all(k, k.?status.?kafkaMetadataState.orValue('KRaft') == 'KRaft')
        message: Strimzi 0.46 and later cannot run ZooKeeper. Finish the migration to KRaft on 0.45 first.
  - versions: ">=0.49 <1.0"
    checks:
      - name: acl-operations
        expect: >-
          list('kafka.strimzi.io/v1beta2', 'KafkaUser', '').all(u,
            u.?spec.?authorization.?acls.orValue([]).all(acl, !has(acl.operation)))
        message: A KafkaUser has an ACL with the field operation. Change it to the list operations first.
  - versions: ">=1.0"
    checks:
      - name: kafka-ready
        expect: >-
          list('kafka.strimzi.io/v1', 'Kafka', '').all(k,
            k.?status.?conditions.orValue([]).exists(c, c.type in ['Ready', 'ReconciliationPaused'] && c.status == 'True'))
        message: Every Kafka must be Ready, or paused. Fix what its status reports.
    actions:
      - name: converted
        from: "<1.0.0"
        approval: >-
          Convert your resources to v1 with Strimzi's v1-api-conversion.sh: convert-resource --all-namespaces for the
          cluster, and convert-file for the manifests in your repositories.
      # This takes the place of the tool's last step, which changes the CRDs.
      - {name: store-v1, from: "<1.0.0", timeout: 30m, storageVersion: {select: {name: "*.strimzi.io"}, to: v1}}
      - name: kafka-updated
        after: operator
        timeout: 2h
        wait:
          until: >-
            list('kafka.strimzi.io/v1', 'Kafka', '').all(k,
              k.?status.?conditions.orValue([]).exists(c, c.status == 'True' && (c.type == 'ReconciliationPaused' ||
                c.type == 'Ready' && k.status.?operatorLastSuccessfulVersion.orValue('') == version)))
  - versions: ">=1.0.1"
    checks:
      - name: watched-namespace
        expect: >-
          list('kafka.strimzi.io/v1', 'Kafka', '').all(k, ['topicOperator', 'userOperator'].all(operator,
            k.?spec.?entityOperator[?operator].?watchedNamespace.orValue(k.metadata.namespace) == k.metadata.namespace)) ||
          list('apps/v1', 'Deployment', '').exists(d, d.spec.template.spec.containers.exists(c, c.?env.orValue([]).exists(e,
            e.name == 'STRIMZI_ENTITY_OPERATOR_WATCHED_NAMESPACE_ENABLED' && e.?value.orValue('') == 'true')))
        message: >-
          A Kafka's Entity Operator watches another namespace, so 1.0.1 and later would delete it. First set
          STRIMZI_ENTITY_OPERATOR_WATCHED_NAMESPACE_ENABLED to true in the Cluster Operator, at the version that runs.
  - versions: ">=1.1"
    notes: >-
      The operator restarts every Kafka cluster. From 1.1 on it has no Kafka 4.1, so the hop waits until you raise
      such a spec.kafka.version. The Entity Operator's ports are now healthcheck-to and healthcheck-uo.
  # From documentation/shared/attributes.adoc. Its makers name an oldest Kubernetes, and no newest.
  - {versions: ">=0.45 <0.48", supports: {kubernetes: ">=1.25"}}
  - {versions: ">=0.48 <0.51", supports: {kubernetes: ">=1.27"}}
  - {versions: ">=0.51 <1.3", supports: {kubernetes: ">=1.30"}}

# Elasticsearch: a search cluster that the ECK operator runs
#
# Sources, on elastic.co: docs/deploy-manage/upgrade, with its pages prepare-to-upgrade and upgrade-717, and
# guide/en/elasticsearch/reference/master/setup-upgrade.html. In github.com/elastic/cloud-on-k8s at v3.5.0: the chart
# eck-elasticsearch, pkg/controller/elasticsearch/version/supported_versions.go and pkg/apis/elasticsearch/v1/status.go.
#
# Rehearsed: 7.17.20 -> 8.19.10 -> 9.2.4, from helm install and hopwise import, with the real chart and ECK's CRDs from
# git mirrors, on a real API server. Neither ECK nor Elasticsearch ran, so the status was written by hand.
# Only from the docs and the source: what those two do. Both addresses are untested.
#
# Every version here is Elasticsearch's own. Each release is the same chart, eck-elasticsearch, and takes its values.
# Only the value version is set here. To take over a Helm release of that chart, import it with the version that it
# runs: hopwise import NAME --version 8.17.4
#
# Install ECK as a product of its own, in a version that supports the next Elasticsearch. It is ECK that names the
# versions of Kubernetes, so there is no supports here.
namespace: elasticsearch
everyMajor: true

upstream:
  knownUpTo: "9.5"
  versions: ">=7.17"
  sources:
    # The chart has numbers of its own, so these tags list the versions.
    - {url: https://github.com/elastic/dockerfiles.git, ref: "v{{ .Version }}", listOnly: true}
    - {url: https://helm.elastic.co, chart: eck-elasticsearch, ref: 0.20.0}

defaults:
  upgradeFrom: ">=7.0"
  downgradeTo: none # The way back is to restore a snapshot.
  notes: >-
    Elastic does not support an upgrade to a release that was published before the one that runs, even if its number
    is higher.
  components:
    - {name: elasticsearch}
  checks:
    # With a pinned image, the resource would pass a version that the nodes never ran.
    - name: image-follows-version
      expect: >-
        values.?image.orValue('') == '' || values.image.contains(':' + version)
      message: The value image pins another version. Remove it, or set it for each version in valuesFor.
  actions:
    # The status names the lowest version that any node runs.
    - name: nodes-updated
      after: elasticsearch
      timeout: 1h
      wait:
        until: >-
          list('elasticsearch.k8s.elastic.co/v1', 'Elasticsearch', '{{ .Namespace }}')
            .filter(e, e.metadata.?labels[?'hopwise.dev/installation'].orValue('') == '{{ .Name }}')
            .all(e, e.status.health == 'green' && e.status.version == version)

defaultsFor:
  # A lower number is the chart's, from an import with no --version. It must not become the resource's version.
  - versions: ">=7.0"
    components:
      # The built-in rule of health waits until the cluster is green, with all of its nodes.
      - {name: elasticsearch, timeout: 12h, values: {version: "{{ .Version }}"}}
  - versions: "8.x"
    upgradeFrom: ">=7.17"
    actions:
      - name: ready-for-8
        from: "<8.0.0"
        approval: &assistant >-
          Resolve every critical issue that Kibana's Upgrade Assistant shows. Reindex or delete the indices that it
          names, or the new nodes may not start.
  - versions: "9.x"
    actions:
      - {name: ready-for-9, from: "<9.0.0", approval: *assistant}
  # ECK lets 8.18 go to any 9.x, but Elastic supports less.
  - {versions: "9.0.x", upgradeFrom: "8.18.x || 9.0.x"}
  - {versions: ">=9.1", upgradeFrom: ">=8.19"}
  # These come after the other approvals, so that the snapshot and the health are fresh.
  - versions: "*"
    actions:
      - name: snapshot
        approval: Take a snapshot, since this upgrade cannot be undone. Make sure that your plugins have this version.
      # A wait, because a check cannot tell this installation's cluster from the others.
      - name: green
        timeout: 30m
        wait:
          until: >-
            list('elasticsearch.k8s.elastic.co/v1', 'Elasticsearch', '{{ .Namespace }}')
              .filter(e, e.metadata.?labels[?'hopwise.dev/installation'].orValue('') == '{{ .Name }}')
              .all(e, e.status.phase == 'Ready' && e.status.health == 'green' && e.status.version == e.spec.version)

# CloudNativePG: the operator that runs PostgreSQL
#
# Sources, in github.com/cloudnative-pg/cloudnative-pg: installation_upgrade.md, operator_conf.md and
# supported_releases.md, under docs/src.
#
# Rehearsed: 1.29.2 -> 1.30.0, with the real operator under a running database.
# Only from the docs: hibernation, and what the operator does in an update in place.
namespace: cnpg-system
everyMinor: true # Its makers advise against skipping versions.

upstream:
  knownUpTo: "1.30"
  versions: ">=1.25"
  sources:
    - {url: https://github.com/cloudnative-pg/cloudnative-pg.git, ref: "v{{ .Version }}", paths: ["releases/cnpg-{{ .Version }}.yaml"]}

defaults:
  notes: >-
    The operator restarts every PostgreSQL cluster and switches its primary, so applications must reconnect.
    With primaryUpdateStrategy supervised, the hop waits until you promote a new primary.
  # One component, since the operator needs its webhook configurations in order to start.
  components:
    - {name: operator, timeout: 30m} # Each cluster has as long to be healthy again.
  checks:
    - name: clusters-healthy
      expect: >-
        list('postgresql.cnpg.io/v1', 'Cluster', '').all(c, c.?status.?phase.orValue('') == 'Cluster in healthy state' ||
          c.metadata.?annotations[?'cnpg.io/hibernation'].orValue('') == 'on')
      message: Every PostgreSQL cluster must be healthy, or hibernated. Fix what its status reports.
  actions:
    # A pod gets its instance manager from an init container. An update in place leaves that as it was.
    # The operator's Secret wins over its ConfigMap, and has the setting in base64. The chart can rename both.
    - name: instances-updated
      after: operator
      timeout: 2h
      wait:
        until: >-
          list('v1', 'Pod', '').filter(p, p.metadata.?labels[?'cnpg.io/podRole'].orValue('') == 'instance')
            .all(p, p.spec.initContainers.exists(c, c.name == 'bootstrap-controller' && c.image.contains(':' + version))) ||
          ['Secret', 'ConfigMap']
            .map(kind, get('v1', kind, '{{ .Namespace }}', values.?config.?name.orValue('cnpg-controller-manager-config')))
            .filter(o, o != null && o.?data.?ENABLE_INSTANCE_MANAGER_INPLACE_UPDATES.hasValue())
            .map(o, o.data.ENABLE_INSTANCE_MANAGER_INPLACE_UPDATES).first().orValue('')
            in ['true', 'True', 'TRUE', '1', 'dHJ1ZQ==', 'VHJ1ZQ==', 'VFJVRQ==', 'MQ==']

# The oldest Kubernetes that its makers list for each. From 1.29 on, that includes the ones that they only test.
defaultsFor:
  - {versions: "1.25.x", requires: {kubernetes: ">=1.29"}}
  - {versions: "1.26.x", requires: {kubernetes: ">=1.30"}}
  - {versions: "1.27.x", requires: {kubernetes: ">=1.31"}}
  - {versions: "1.28.x", requires: {kubernetes: ">=1.32"}}
  - {versions: "1.29.x", requires: {kubernetes: ">=1.31"}}
  - {versions: ">=1.30", requires: {kubernetes: ">=1.30"}}
  # Without those that they only test.
  - {versions: "1.25.x", supports: {kubernetes: "1.29 - 1.32"}}
  - {versions: "1.26.x", supports: {kubernetes: "1.30 - 1.33"}}
  - {versions: "1.27.x", supports: {kubernetes: "1.31 - 1.33"}}
  - {versions: "1.28.x", supports: {kubernetes: "1.32 - 1.35"}}
  - {versions: "1.29.x", supports: {kubernetes: "1.33 - 1.35"}}
  - {versions: "1.30.x", supports: {kubernetes: "1.34 - 1.36"}}

# Rook: the operator that runs Ceph storage
#
# Sources, in github.com/rook/rook: Documentation/Upgrade/rook-upgrade.md at v1.18.11, v1.19.10 and v1.20.6,
# and Documentation/Upgrade/health-verification.md.
#
# Rehearsed: 1.18.11 -> 1.19.10 -> 1.20.6, from a git mirror, on a real API server where no container runs.
# Only from the docs: what the operator and Ceph do, and so the fields that the checks and the wait read.
#
# This installs the operator. Keep your CephCluster in a product of its own. The whole of operator.yaml is applied,
# so put your changes to its ConfigMap under patches in the cluster file.
namespace: rook-ceph
everyMinor: true

upstream:
  knownUpTo: "1.20"
  versions: ">=1.18" # The first that needs csi-operator.yaml.
  sources:
    - url: https://github.com/rook/rook.git
      ref: "v{{ .Version }}"
      paths:
        - deploy/examples/crds.yaml
        - deploy/examples/common.yaml
        - deploy/examples/csi-operator.yaml
        - deploy/examples/operator.yaml

defaults:
  components:
    - {name: crds, path: crds.yaml}
    - {name: common, path: common.yaml}
    - {name: csi-operator, path: csi-operator.yaml}
    - {name: operator, path: operator.yaml, timeout: 30m} # Ceph has as long to be HEALTH_OK again.
  checks:
    - name: ceph-healthy
      expect: >-
        list('ceph.rook.io/v1', 'CephCluster', '').all(c, c.?status.?ceph.?health.orValue('') == 'HEALTH_OK')
      message: Every CephCluster must be HEALTH_OK. Fix what ceph status reports, or mute a warning that you accept.
  actions:
    # The operator restarts the daemons one by one, and labels each with its own version.
    - name: daemons-updated
      after: operator
      timeout: 2h
      wait:
        until: >-
          list('apps/v1', 'Deployment', '')
            .filter(d, d.metadata.?labels.?rook_cluster.hasValue() && 'rook-version' in d.metadata.labels)
            .all(d, d.metadata.labels['rook-version'] == 'v' + version &&
              d.status.?observedGeneration.orValue(0) == d.metadata.generation &&
              d.status.?updatedReplicas.orValue(0) == d.spec.replicas &&
              d.status.?readyReplicas.orValue(0) == d.spec.replicas)

defaultsFor:
  - {versions: ">=1.18", requires: {kubernetes: ">=1.29"}}
  - versions: ">=1.19"
    requires: {kubernetes: ">=1.30"}
    checks:
      - name: ceph-version
        expect: >-
          list('ceph.rook.io/v1', 'CephCluster', '').all(c, c.?spec.?external.?enable.orValue(false) ||
            int(c.status.version.version.split('.')[0]) >= 19)
        message: Rook 1.19 and later need Ceph 19.2 or later. Upgrade Ceph first.
  - versions: ">=1.20"
    requires: {kubernetes: ">=1.31"}
    notes: >-
      Rook no longer manages the CSI drivers. From 1.19, the hop stops at the Drivers, the OperatorConfig and the
      ConfigMap of CSI images that the operator made. Hand them over with the commands that Hopwise prints, and do not
      delete them. The ConfigMap then gets this release's images, and the others keep their settings.
    checks:
      # The accounts and roles of the old drivers have left common.yaml, so this hop deletes them.
      - name: csi-operator-in-use
        expect: >-
          list('apps/v1', 'DaemonSet', '').filter(d, d.metadata.name in ['csi-rbdplugin', 'csi-cephfsplugin'])
            .all(d, get('apps/v1', 'Deployment', d.metadata.namespace, 'rook-ceph-operator') == null)
        message: The old CSI drivers still run. On 1.19, first set ROOK_USE_CSI_OPERATOR, or the chart's csi.rookUseCsiOperator, to true.
    rules:
      # operator.yaml now has default CSI settings, which must not replace the ones that a cluster has.
      - {name: keep-csi-settings, select: {apiVersion: csi.ceph.io/v1}, ignore: [/spec]}
  # From Documentation/Getting-Started/Prerequisites/prerequisites.md.
  - {versions: "1.18.x", supports: {kubernetes: "1.29 - 1.34"}}
  - {versions: "1.19.x", supports: {kubernetes: "1.30 - 1.35"}}
  - {versions: "1.20.x", supports: {kubernetes: "1.31 - 1.36"}}

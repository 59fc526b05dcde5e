# KubeVirt: the operator that runs virtual machines
#
# Sources: docs/cluster_admin/updating_and_deletion.md and docs/release_notes.md in github.com/kubevirt/user-guide,
# releases/k8s-support-matrix.md in github.com/kubevirt/sig-release, and pkg/virt-operator in
# github.com/kubevirt/kubevirt at v1.9.0.
#
# Rehearsed: only these rules, with small stand-in releases on a real API server, and update with the tags of a git
# mirror. No real release was installed.
# Only from the docs and the source: everything else. Both addresses are untested.
#
# This installs the operator, which then upgrades the rest. Keep your KubeVirt resource in a product of its own.
namespace: kubevirt
everyMinor: true
latestPatchFirst: true

upstream:
  knownUpTo: "1.9"
  versions: ">=1.4"
  sources:
    # Only the tags list the versions, but the manifest is not in git.
    - {url: https://github.com/kubevirt/kubevirt.git, ref: "v{{ .Version }}", listOnly: true}
    - {url: "https://github.com/kubevirt/kubevirt/releases/download/v{{ .Version }}/kubevirt-operator.yaml"}

defaults:
  notes: Running virtual machines keep their old launcher, unless the KubeVirt resource has a workloadUpdateStrategy.
  components:
    - {name: operator, path: kubevirt-operator.yaml, timeout: 15m}
  checks:
    - name: version-follows-operator
      expect: list('kubevirt.io/v1', 'KubeVirt', '').all(k, k.?spec.?imageTag.orValue('') == '')
      message: The KubeVirt resource pins a version, so a new operator would not upgrade it. Remove spec.imageTag.
    - name: kubevirt-available
      expect: >-
        list('kubevirt.io/v1', 'KubeVirt', '').all(k,
          k.?status.?observedKubeVirtVersion.orValue('') in ['v' + from, 'v' + version] &&
          k.status.?conditions.orValue([]).exists(c, c.type == 'Available' && c.status == 'True') &&
          !k.status.conditions.exists(c, c.type in ['Progressing', 'Degraded'] && c.status == 'True'))
      message: The KubeVirt resource must be Available at the operator's version, and neither Progressing nor Degraded.
    # For the patch releases that are newer than the lines under defaultsFor.
    - name: no-patch-skipped
      expect: >-
        from.split('.')[1] != version.split('.')[1] || from.contains('-') || version.contains('-') ||
        int(version.split('.')[2]) - int(from.split('.')[2]) <= 1
      message: >-
        KubeVirt does not support skipping a patch release within a minor version. Add an upgradeFrom for each new one
        to product.yaml, and run hopwise update.
  actions:
    # The operator writes the observed version once all of KubeVirt's components are ready at it.
    - name: kubevirt-updated
      after: operator
      timeout: 2h
      wait:
        until: >-
          list('kubevirt.io/v1', 'KubeVirt', '').all(k,
            k.?status.?observedKubeVirtVersion.orValue('') == 'v' + version &&
            k.status.?conditions.orValue([]).exists(c, c.type == 'Available' && c.status == 'True') &&
            !k.status.conditions.exists(c, c.type in ['Progressing', 'Degraded'] && c.status == 'True'))

defaultsFor:
  # Any patch release takes an upgrade from the minor version before. Within its own, only from the patch before.
  - {versions: "1.5.2", upgradeFrom: "1.4.x || 1.5.1"}
  - {versions: "1.5.3", upgradeFrom: "1.4.x || 1.5.2"}
  - {versions: "1.6.2", upgradeFrom: "1.5.x || 1.6.1"}
  - {versions: "1.6.3", upgradeFrom: "1.5.x || 1.6.2"}
  - {versions: "1.6.4", upgradeFrom: "1.5.x || 1.6.3"}
  - {versions: "1.6.5", upgradeFrom: "1.5.x || 1.6.4"}
  - {versions: "1.6.6", upgradeFrom: "1.5.x || 1.6.5"}
  - {versions: "1.7.2", upgradeFrom: "1.6.x || 1.7.1"}
  - {versions: "1.7.3", upgradeFrom: "1.6.x || 1.7.2"}
  - {versions: "1.7.4", upgradeFrom: "1.6.x || 1.7.3"}
  - {versions: "1.8.2", upgradeFrom: "1.7.x || 1.8.1"}
  - {versions: "1.8.3", upgradeFrom: "1.7.x || 1.8.2"}
  - {versions: "1.8.4", upgradeFrom: "1.7.x || 1.8.3"}
  - versions: "1.5.x"
    notes: The admin of a namespace may no longer create, edit or delete a VirtualMachineInstanceMigration by default.
  - {versions: "1.6.x", notes: "instancetype.kubevirt.io is no longer served as v1alpha1 or v1alpha2."}
  - {versions: "1.8.x", notes: "The core bindings macvtap and SLIRP are removed."}
  # From k8s-support-matrix.md.
  - {versions: "1.4.x", supports: {kubernetes: "1.29 - 1.31"}}
  - {versions: "1.5.x", supports: {kubernetes: "1.30 - 1.32"}}
  - {versions: "1.6.x", supports: {kubernetes: "1.31 - 1.33"}}
  - {versions: "1.7.x", supports: {kubernetes: "1.32 - 1.34"}}
  - {versions: "1.8.x", supports: {kubernetes: "1.33 - 1.35"}}
  - {versions: "1.9.x", supports: {kubernetes: "1.34 - 1.36"}}

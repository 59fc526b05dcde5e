# Longhorn: replicated block storage
#
# Sources, in github.com/longhorn/website under content/docs: deploy/upgrade/_index.md, best-practices.md, and
# important-notes/_index.md of the versions from 1.9.0 to 1.13.0. The pages of 1.13 were still a draft.
#
# Rehearsed: 1.9.2 -> 1.10.2 -> 1.11.3 -> 1.12.1 with no volume, from a git mirror, on a real API server where no
# container runs. The checks met only stand-in resources.
# Only from the docs: everything else.
namespace: longhorn-system
everyMinor: true # Longhorn itself refuses to skip a minor version, and to go back.

upstream:
  knownUpTo: "1.12"
  versions: ">=1.8"
  sources:
    - {url: https://github.com/longhorn/longhorn.git, ref: "v{{ .Version }}", paths: [deploy/longhorn.yaml]}

defaults:
  downgradeTo: none
  requires: {kubernetes: ">=1.25"}
  notes: >-
    There is no way back. After the manager, the hop waits until every volume has the new engine. Upgrade the engines
    in Longhorn's UI, or set concurrent-automatic-engine-upgrade-per-node-limit above 0.
  components:
    - {name: manager, timeout: 30m}
  checks:
    - name: no-faulted-volume
      expect: >-
        list('longhorn.io/v1beta2', 'Volume', '').all(v, v.?status.?robustness.orValue('') != 'faulted')
      message: A volume is faulted, and an upgrade may delete its replicas. Salvage or restore it first.
    - name: no-failed-backing-image
      expect: >-
        list('longhorn.io/v1beta2', 'BackingImage', '').all(i, !i.?status.?diskFileStatusMap.hasValue() ||
          i.status.diskFileStatusMap == null ||
          i.status.diskFileStatusMap.all(disk, !i.status.diskFileStatusMap[disk].state.startsWith('failed')))
      message: A backing image has failed. Repair or delete it first.
    - name: v2-volumes-detached
      expect: >-
        list('longhorn.io/v1beta2', 'Volume', '').all(v, v.?spec.?dataEngine.orValue('v1') != 'v2' ||
          v.?status.?state.orValue('') == 'detached')
      message: The V2 data engine cannot be upgraded live. Detach its volumes first.
  actions:
    - {name: backup, approval: "Make a Longhorn system backup, since this upgrade cannot be undone."}
    - name: engines-updated
      after: manager
      timeout: 2h
      wait:
        until: >-
          list('longhorn.io/v1beta2', 'Volume', '').all(v, v.?spec.?dataEngine.orValue('v1') == 'v2' ||
            v.?status.?currentImage.orValue('').contains(':v' + version))

defaultsFor:
  - {versions: "1.8.0", withdrawn: Its manifest names development images.}
  # Longhorn has replaced an image of each of these with a hotfix, which the release's manifest does not name.
  - {versions: "1.9.0", withdrawn: Recurring jobs fail.}
  - {versions: "1.10.0 || 1.10.1", withdrawn: The manager can crash.}
  - {versions: "1.11.0", withdrawn: The instance manager leaks connections and memory.}
  # The notes of 1.11.3 also ask for 1.34, but its chart and the notes of 1.12 ask for 1.25.
  - {versions: ">=1.13", requires: {kubernetes: ">=1.34"}}
  - versions: "1.10.x"
    actions:
      # 1.10 drops v1beta1, in which a cluster that began before 1.3 may still store objects.
      - {name: store-v1beta2, from: "<1.10.0", storageVersion: {select: {name: "*.longhorn.io"}, to: v1beta2}}
  - versions: "1.12.x"
    notes: >-
      There is no way back. After the manager, the hop waits until you have upgraded every volume's engine. From 1.12.1
      on, a V2 linked clone that an older release made can only be detached and deleted.
    checks:
      - name: no-v2-backing-image
        expect: >-
          list('longhorn.io/v1beta2', 'BackingImage', '').all(i, i.?spec.?dataEngine.orValue('v1') != 'v2')
        message: >-
          Longhorn 1.12 has no V2 backing images, and their volumes may fail to attach. Move those volumes as its
          important notes say, and delete the images.
  # From best-practices.md: the versions that each release was tested with.
  - {versions: "1.8.0", supports: {kubernetes: "1.29 - 1.31"}}
  - {versions: "1.8.1", supports: {kubernetes: "1.30 - 1.32"}}
  - {versions: "1.8.2 || 1.9.2", supports: {kubernetes: "1.31 - 1.33"}}
  - {versions: "1.9.0 || 1.9.1 || 1.10.x", supports: {kubernetes: "1.30 - 1.33"}}
  - {versions: "1.11.x", supports: {kubernetes: "1.32 - 1.35"}}
  - {versions: "1.11.3", supports: {kubernetes: "1.34 - 1.36"}}
  - {versions: "1.12.x", supports: {kubernetes: "1.33 - 1.36"}}

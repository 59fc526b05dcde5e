# For the chart rook-ceph, whose settings are values and need no patches. Leave image.tag out of them, or it stays as
# it is. The charts rook-ceph-cluster and, from 1.20 on, ceph-csi-drivers are products of their own.
# Rehearsed with this chart: 1.19.4 -> 1.19.10 -> 1.20.6 with no CephCluster and without ceph-csi-drivers, after helm
# install and hopwise import, on a real API server where no container runs. The charts were packed from the git tags, so
# the address is untested.
upstream:
  sources:
    - {url: https://charts.rook.io/release, chart: rook-ceph}

defaults:
  components:
    - {name: operator, timeout: 30m}

defaultsFor:
  - versions: ">=1.20"
    upgradeFrom: ">=1.19.5" # Rook asks this of those who use its charts.
    notes: >-
      Rook no longer manages the CSI drivers. From 1.19, the hop stops at the ConfigMap of CSI images that the operator
      made. Hand it over with the command that Hopwise prints. Upgrade rook-ceph-cluster last.
    actions:
      - name: csi-drivers-chart
        from: "<1.20.0"
        approval: >-
          Save your Drivers and your OperatorConfig, and prepare the chart ceph-csi-drivers with Rook's values and your
          CSI settings. Install it as soon as the new operator runs, and do not wait for this hop to end. The CSI
          drivers fail until then, since this chart drops their accounts.

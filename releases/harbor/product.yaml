# Harbor: a registry for images and charts, from its Helm chart
#
# Sources: docs/administration/upgrade in github.com/goharbor/website, on the branch of each release from 2.7 to 2.15.
# Also src/core/main.go in github.com/goharbor/harbor, and README.md in github.com/goharbor/harbor-helm.
#
# Rehearsed: 1.13.5 -> 1.15.2 -> 1.18.4 -> 1.19.1, packed from a git mirror, from helm install and hopwise import, with
# no persistence, on a real API server where no container runs.
# Only from the docs and the source: what Harbor does. The address of the chart repository is untested.
#
# Every version here is the chart's. By each Chart.yaml, the chart 1.Y.Z is Harbor 2.(Y-4).Z, so 1.19.1 is Harbor 2.15.1.
# The chart names only an oldest Kubernetes, so there is no supports.
namespace: harbor
maxMinors: 3 # For releases that are newer than the rules below. No guide since 2.5 covers more.

upstream:
  knownUpTo: "1.19"
  versions: ">=1.11"
  sources:
    - {url: https://helm.goharbor.io, chart: harbor}

defaults:
  downgradeTo: none # Harbor cannot take its schema back.
  requires: {kubernetes: ">=1.20"}
  notes: Harbor is down while it migrates its database.
  components:
    # Core migrates the database before it answers its probes, so it is ready only once that is done. The chart gives
    # it an hour to start.
    - {name: harbor, timeout: 75m}
  checks:
    # With a pinned image, the chart would pass a version that Harbor never ran. A copy of values.yaml pins them all.
    - name: image-follows-chart
      expect: >-
        string(values.?core.?image.?tag.orValue('')).matches(
          '^$|^v?2[.]' + string(int(version.split('.')[1]) - 4) + '[.]')
      message: >-
        core.image.tag pins another minor version. Remove the tags of Harbor's images from your values, or set them
        for each version in valuesFor.
  actions:
    - {name: backup, approval: "Back up Harbor's database, since this upgrade cannot be undone."}

# The oldest version that each release's upgrade guide covers.
defaultsFor:
  - {versions: ">=1.11", upgradeFrom: ">=1.9"} # 2.7 from 2.5
  - {versions: ">=1.12", upgradeFrom: ">=1.10"} # 2.8 from 2.6
  - {versions: ">=1.13", upgradeFrom: ">=1.11"} # 2.9 from 2.7
  - {versions: ">=1.14", upgradeFrom: ">=1.12"} # 2.10 from 2.8
  - {versions: ">=1.15", upgradeFrom: ">=1.13"} # 2.11 from 2.9
  - {versions: ">=1.16", upgradeFrom: ">=1.14"} # 2.12 from 2.10
  - {versions: ">=1.17", upgradeFrom: ">=1.15"} # 2.13 and 2.14 from 2.11
  - {versions: ">=1.19", upgradeFrom: ">=1.16"} # 2.15 from 2.12
  - versions: "1.13.x || 1.14.x"
    notes: An external database must be PostgreSQL 12 or later. Harbor is down while it migrates its database.

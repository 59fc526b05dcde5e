# GitLab: git hosting and CI, from its Helm chart
#
# Sources, in gitlab.com/gitlab-org/gitlab: config/upgrade_path.yml, doc/update/upgrade_paths.md and
# doc/update/background_migrations.md. In gitlab.com/gitlab-org/charts/gitlab, under doc: installation/upgrade.md,
# installation/cloud/_index.md, and releases/7_0.md to releases/10_0.md. All were read in mirrors. GitLab's own
# notes for each version, in doc/update/versions, were not read, so read them yourself.
#
# Rehearsed: 7.11.8 -> 8.1.4 -> 8.3.0, from helm install and hopwise import, on a real API server where no container
# runs. The charts were packed from a git mirror, without the subcharts of other repositories, such as PostgreSQL.
# Only from the docs: the other hops, and what GitLab does. The address of the chart repository is untested.
#
# Every version here is the chart's. By doc/installation/version_mappings.md, the chart X.Y is GitLab (X+9).Y, so 9.8.4
# is GitLab 18.8.4. The patch numbers may differ. These are upgrades with downtime.
namespace: gitlab
latestPatchFirst: true
stops:
  - 6.11.x
  # GitLab needs these three, and 8.1, only for some instances, such as those with large tables. Hopwise cannot tell
  # which. Remove one only if upgrade_paths.md says that yours does not need it.
  - 7.0.x
  - 7.1.x
  - 7.2.x
  - 7.3.x
  - 7.7.x
  - 7.11.x
  - 8.1.x
  - 8.3.x
  # From GitLab 17.5 on, the stops are the minor versions 2, 5, 8 and 11.
  - 8.5.x
  - 8.8.x
  - 8.11.x
  - 9.2.x
  - 9.5.x
  - 9.8.x
  - 9.11.x
  - 10.2.x
  - 10.5.x
  - 10.8.x
  - 10.11.x

upstream:
  knownUpTo: "10.3"
  versions: ">=6.11"
  sources:
    - {url: https://charts.gitlab.io, chart: gitlab}

defaults:
  upgradeFrom: ">=6.11" # Older charts have stops that are not listed here.
  downgradeTo: none # The way back is to restore a backup.
  components:
    - {name: gitlab, timeout: 2h} # The chart's Job migrates the schema.
  checks:
    # With a pinned version, the chart would pass a stop that GitLab never ran.
    - name: image-follows-chart
      expect: >-
        string(values.?global.?gitlabVersion.orValue('')).matches(
          '^$|^v?' + string(int(version.split('.')[0]) + 9) + '[.]' + version.split('.')[1] + '[.]')
      message: global.gitlabVersion pins another minor version. Remove it, or set it for each one in valuesFor.
    - name: migrations-enabled
      expect: values.?gitlab.?migrations.?enabled.orValue(true)
      message: gitlab.migrations.enabled is false, so this hop would not migrate the database. Set it to true.
  actions:
    # Sidekiq runs these after the Job has ended, and no object in the cluster shows them.
    - name: background-migrations
      after: gitlab
      approval: >-
        Wait until every background migration has finished, under Admin > Monitoring > Background migrations.
        The next upgrade may fail if one is queued, finalizing or failed.

defaultsFor:
  - versions: "7.x"
    actions:
      - name: prepare-16
        from: "<7.0.0"
        approval: >-
          The chart 7.0 moves its own PostgreSQL from 12 to 14, and GitLab opens two connections where it opened one.
          Follow the chart's 7.0 upgrade notes.
  - versions: "8.x"
    actions:
      - name: prepare-17
        from: "<8.0.0"
        approval: >-
          GitLab 17 needs PostgreSQL 14 or later, and turns off the old registration of runners. Follow the chart's 8.0
          upgrade notes.
  - versions: "8.8.x"
    notes: If you have turned off shared-secrets, first add the three active_record_encryption keys to the Rails secret.
  - versions: "9.x"
    actions:
      - name: prepare-18
        from: "<9.0.0"
        approval: >-
          GitLab 18 needs PostgreSQL 16, so upgrade the database first. If you use the chart's Prometheus, delete its
          workloads, whose selectors change. Follow the chart's 9.0 upgrade notes.
  - versions: ">=9.3 <10"
    notes: From 9.3, set installCertmanager in place of certmanager.install. From 9.4, create amcheck in PostgreSQL.
  - versions: "10.x"
    actions:
      - name: prepare-19
        from: "<10.0.0"
        approval: >-
          The chart 10.0 no longer has PostgreSQL, Redis or MinIO. Move their data to services of your own first.
          GitLab 19 needs PostgreSQL 17, and Gateway API replaces NGINX Ingress by default. Follow the chart's 10.0
          upgrade notes.
  - versions: "10.3.x"
    notes: The chart's Envoy Gateway needs Gateway API CRDs that serve TCPRoute as v1.
  # This comes after the other approvals, so that the backup is fresh.
  - versions: "*"
    actions:
      - name: backup
        approval: >-
          Back up GitLab and its secrets, since this upgrade cannot be undone. Make sure that no background migration is
          queued, finalizing or failed, under Admin > Monitoring > Background migrations.
  # GitLab has one table for all its versions. Each line is what that table called supported when a row was added.
  - {versions: ">=8.0 <8.6", supports: {kubernetes: "1.27 - 1.29"}}
  - {versions: ">=8.6 <8.11", supports: {kubernetes: "1.29 - 1.31"}}
  - {versions: ">=8.11 <9.1", supports: {kubernetes: "1.30 - 1.32"}}
  - {versions: ">=9.1 <9.6", supports: {kubernetes: "1.31 - 1.33"}}
  - {versions: ">=9.6 <9.9", supports: {kubernetes: "1.32 - 1.34"}}
  - {versions: ">=9.9 <10.4", supports: {kubernetes: "1.33 - 1.35"}}

# authentik: an identity provider, from its Helm chart
#
# Sources, in github.com/goauthentik/authentik: website/docs/install-config/upgrade.mdx, lifecycle/migrate.py, and the
# release notes from 2025.6 to 2026.8. Older notes were not read. The release lines are the tags of
# github.com/goauthentik/helm.
#
# Rehearsed: 2025.10.1 -> 2025.10.3 -> 2025.12.4 -> 2026.2.3 -> 2026.5.6 -> 2026.8.0, from helm install and hopwise
# import, on a real API server where no container runs. The charts were packed from a git mirror, without PostgreSQL
# and Redis.
# Only from the docs and the source: the other hops, and what authentik does. The address of the chart repository is
# untested.
#
# A chart has the version of the authentik in it, but some late patches of authentik have no chart. The chart names no
# versions of Kubernetes, so there is no supports.
namespace: authentik
latestPatchFirst: true
# No release line may be skipped. Their numbers have gaps, so everyMinor does not fit. Add each new line here before you
# raise knownUpTo.
stops:
  - 2024.2.x
  - 2024.4.x
  - 2024.6.x
  - 2024.8.x
  - 2024.10.x
  - 2024.12.x
  - 2025.2.x
  - 2025.4.x
  - 2025.6.x
  - 2025.8.x
  - 2025.10.x
  - 2025.12.x
  - 2026.2.x
  - 2026.5.x
  - 2026.8.x
  - 2026.11.x # Announced in the notes of 2026.8.

upstream:
  knownUpTo: "2026.8"
  versions: ">=2024.2"
  sources:
    - {url: https://charts.goauthentik.io, chart: authentik}

defaults:
  upgradeFrom: ">=2024.2" # Older release lines are not among the stops.
  downgradeTo: none
  notes: Every outpost must have the server's version. Upgrade those that you deploy yourself with each hop.
  components:
    # The server and the worker migrate the database when they start, so they are ready only once that is done.
    - {name: authentik, timeout: 30m}
  checks:
    # With a pinned image, the chart would pass a release line that authentik never ran.
    - name: image-follows-chart
      expect: >-
        ['global', 'server', 'worker'].map(part, values[?part].?image.orValue({})).all(image,
          string(image.?tag.orValue('')).startsWith(version.substring(0, version.lastIndexOf('.') + 1)) ||
          (image.?tag.orValue('') == '' && image.?digest.orValue('') == ''))
      message: >-
        The image's tag or digest, under global, server or worker, pins another release line. Remove it, or set the tag
        for each line in valuesFor.

defaultsFor:
  - versions: "2025.6.x"
    actions:
      - name: postgresql-17
        from: "<2025.6.0"
        approval: >-
          If you use the chart's own PostgreSQL, this hop moves its image from 15 to 17. Follow authentik's guide to
          upgrading PostgreSQL on Kubernetes first, or pin postgresql.image.
  - versions: "2025.8.x"
    actions:
      - name: task-queue
        from: "<2025.8.0"
        approval: >-
          Tasks that are still queued are lost, so choose a quiet time. The database must use UTF8. The chart's own
          PostgreSQL and Redis move to other images, so review the values that you set for them.
  - versions: "2025.10.x"
    notes: >-
      Redis is removed, and PostgreSQL gets about half as many connections again. The claim email_verified is now
      false by default. Upgrade the outposts that you deploy yourself.
  - versions: "2025.12.x"
    actions:
      - name: unique-groups
        from: "<2025.12.0"
        approval: >-
          Give every group a name of its own, or the migration fails. If you store files on a volume, mount it so that
          what was in /media is in /data/media.
  - versions: "2026.2.x"
    notes: >-
      A SCIM provider with a group filter is turned off until you review it. Upgrade the outposts that you deploy
      yourself.
  - versions: "2026.5.x"
    notes: >-
      authentik now listens on [::], which a cluster with only IPv4 may have to change. Upgrade the outposts that you
      deploy yourself.
  - versions: "2026.8.x"
    actions:
      - name: trusted-proxies
        from: "<2026.8.0"
        approval: >-
          Forwarded headers now count only from a trusted proxy. Make sure that AUTHENTIK_LISTEN__TRUSTED_PROXY_CIDRS
          covers yours, or logins may fail.
  # This comes after the other approvals, so that the backup is fresh.
  - versions: "*"
    actions:
      - {name: backup, approval: "Back up authentik's database, since this upgrade cannot be undone."}

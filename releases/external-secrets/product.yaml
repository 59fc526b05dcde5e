# External Secrets: copies secrets from outside stores into the cluster
#
# Sources, in github.com/external-secrets/external-secrets: docs/introduction/stability-support.md, the chart in
# deploy/charts/external-secrets, and deploy/crds/bundle.yaml of every minor version from 0.15 to 2.9.
# Of the release notes on GitHub, only the openings of some were read. The other rules come from the CRDs, the chart's
# values, and the commits that are marked as breaking.
#
# Rehearsed: 1.3.2 to 2.9.0 by every minor version, after helm install and hopwise import, on a real API server where
# no container runs. The charts were packed from the git tags, with the CRDs of bundle.yaml and without the Bitwarden
# subchart. Of older releases, only the real CRDs went from 0.15.1 by way of 0.16.2 to 0.17.0, without these rules.
# Only from the docs: everything else. The address of the chart repository is untested.
namespace: external-secrets
everyMinor: true # Its makers advise it. It also stops at 0.16, which alone serves both v1beta1 and v1.

upstream:
  knownUpTo: "2.9"
  versions: ">=0.14"
  sources:
    - {url: https://charts.external-secrets.io, chart: external-secrets}

defaults:
  components:
    - {name: operator}
  checks:
    - name: stores-ready
      expect: >-
        (list('external-secrets.io/v1', 'ClusterSecretStore', '') + list('external-secrets.io/v1', 'SecretStore', ''))
          .all(s, !s.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False'))
      message: A secret store is not Ready. Fix or delete it first, so that a fault of the upgrade can be told apart.
  actions:
    - name: stores-ready-again
      after: operator
      timeout: 15m
      wait:
        until: >-
          (list('external-secrets.io/v1', 'ClusterSecretStore', '') + list('external-secrets.io/v1', 'SecretStore', ''))
            .all(s, !s.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False'))

defaultsFor:
  - versions: "<0.17"
    checks:
      - name: stores-ready
        expect: >-
          (list('external-secrets.io/v1beta1', 'ClusterSecretStore', '') + list('external-secrets.io/v1beta1', 'SecretStore', ''))
            .all(s, !s.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False'))
        message: A secret store is not Ready. Fix or delete it first, so that a fault of the upgrade can be told apart.
    actions:
      - name: stores-ready-again
        after: operator
        timeout: 15m
        wait:
          until: >-
            (list('external-secrets.io/v1beta1', 'ClusterSecretStore', '') + list('external-secrets.io/v1beta1', 'SecretStore', ''))
              .all(s, !s.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'False'))
  - versions: "0.17.x"
    actions:
      - name: manifests-at-v1
        from: "<0.17.0"
        approval: Change external-secrets.io/v1beta1 to v1 in every manifest and chart that you deploy. 0.17 does not serve v1beta1.
  - versions: "0.16.x"
    notes: 0.16.2 makes the values of generators again, even for an ExternalSecret that is set never to refresh.
  - versions: "0.18.x"
    notes: The AWS providers move to version 2 of the AWS SDK, and the 1Password SDK provider changes how it extracts.
  - versions: "1.2.x"
    checks:
      - name: no-get-secret-key
        expect: >-
          list('external-secrets.io/v1', 'ExternalSecret', '').map(e, e.?spec.?target.?template.?data.orValue({}))
            .all(data, data.all(key, !data[key].contains('getSecretKey')))
        message: The template of an ExternalSecret calls getSecretKey, which 1.2 removes. Fetch that key under spec.data.
  - versions: "2.0.x"
    checks:
      - name: no-removed-provider
        expect: >-
          (list('external-secrets.io/v1', 'ClusterSecretStore', '') + list('external-secrets.io/v1', 'SecretStore', ''))
            .all(s, !s.?spec.?provider.?alibaba.hasValue() && !s.?spec.?provider.?device42.hasValue())
        message: External Secrets 2 has no provider for Alibaba or Device42. Move those secrets to another store first.
  - versions: "2.8.x"
    notes: The chart drops the values port and useReadinessProbePort of certController.startupProbe.
  # From stability-support.md. Its makers name only the one or two versions that they test, and the chart takes any
  # from 1.19 on. So from 0.16 to 0.17, and from 0.19 to 0.20, no Kubernetes is supported on both sides.
  - {versions: ">=0.14 <0.17", supports: {kubernetes: "1.32"}}
  - {versions: ">=0.17 <0.20", supports: {kubernetes: "1.33"}}
  - {versions: ">=0.20 <2.0", supports: {kubernetes: "1.34"}}
  - {versions: ">=2.0 <2.7", supports: {kubernetes: "1.34 - 1.35"}}
  - {versions: "2.7.x", supports: {kubernetes: "1.35"}}
  - {versions: "2.8.x", supports: {kubernetes: "1.35 - 1.36"}}
  - {versions: "2.9.x", supports: {kubernetes: "1.36"}}

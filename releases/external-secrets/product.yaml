# External Secrets: copies secrets from outside stores into the cluster
#
# Sources, in github.com/external-secrets/external-secrets: docs/introduction/stability-support.md, the chart in
# deploy/charts/external-secrets, and deploy/crds/bundle.yaml at v0.15.1, v0.16.2 and v0.17.0.
#
# Rehearsed: these rules, with small stand-in releases on a real API server; and, without these rules, the real CRDs
# from 0.15.1 by way of 0.16.2 to 0.17.0. The real chart was not installed.
# Only from the docs: everything else. The address of the chart repository is untested.
namespace: external-secrets
everyMinor: true # Its makers advise it. It also stops at 0.16, which alone serves both v1beta1 and v1.

upstream:
  knownUpTo: "0.17"
  versions: ">=0.14"
  sources:
    - {url: https://charts.external-secrets.io, chart: external-secrets}

# Its makers test each release on one or two versions of Kubernetes. The only limit is the chart's own kubeVersion.
defaults:
  values: {installCRDs: true}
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

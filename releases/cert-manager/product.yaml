# cert-manager: issues and renews certificates
#
# Sources, in github.com/cert-manager/website under content/docs: installation/upgrade.md, installation/helm.md,
# releases/README.md, and the release and upgrade notes of 1.14, 1.15, 1.18 and 1.19.
#
# Rehearsed: only these rules, with small stand-in releases on a real API server. No real release was installed.
# Only from the docs: everything else. The address of the registry is untested.
namespace: cert-manager
everyMinor: true
latestPatchFirst: true

upstream:
  knownUpTo: "1.19"
  versions: ">=1.12" # Older charts are not in the registry.
  sources:
    - {url: "oci://quay.io/jetstack/charts/cert-manager", ref: "v{{ .Version }}"}

defaults:
  notes: Its makers advise a backup of your Issuers, ClusterIssuers, Certificates and their Secrets first.
  components:
    - {name: cert-manager}
  checks:
    - name: issuers-ready
      expect: >-
        list('cert-manager.io/v1', 'ClusterIssuer', '').all(i,
          i.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'))
      message: A ClusterIssuer is not Ready. Fix or delete it first, so that a fault of the upgrade can be told apart.
  actions:
    - name: issuers-ready-again
      after: cert-manager
      timeout: 15m
      wait:
        until: >-
          list('cert-manager.io/v1', 'ClusterIssuer', '').all(i,
            i.?status.?conditions.orValue([]).exists(c, c.type == 'Ready' && c.status == 'True'))

defaultsFor:
  - {versions: "<1.15", values: {installCRDs: true}}
  - versions: ">=1.15"
    values: {crds: {enabled: true}}
    # The chart fails if the old installCRDs is set beside crds.enabled. Either of them now turns on only the new one.
    components:
      - name: cert-manager
        values:
          installCRDs: false
          crds: {enabled: '{{ not (empty (or (dig "crds" "enabled" false .Values) (get .Values "installCRDs"))) }}'}
  - {versions: ">=1.14.0 <1.14.4", withdrawn: Its makers say to skip it for 1.14.4 or later.}
  - {versions: "1.19.0", withdrawn: It may issue certificates again for no reason.}
  - versions: "1.18.x"
    notes: >-
      The default of a Certificate's privateKey.rotationPolicy changes from Never to Always. Set Never where a key must
      stay. Its makers advise a backup first.
  - {versions: "1.12.x", requires: {kubernetes: ">=1.22"}}
  - {versions: "1.13.x", requires: {kubernetes: ">=1.21"}}
  - {versions: ">=1.14", requires: {kubernetes: ">=1.24"}}
  - {versions: ">=1.15", requires: {kubernetes: ">=1.25"}}
  - {versions: ">=1.17", requires: {kubernetes: ">=1.29"}}
  - {versions: ">=1.19", requires: {kubernetes: ">=1.31"}}
  - {versions: ">=1.20", requires: {kubernetes: ">=1.32"}}
  - {versions: ">=1.21", requires: {kubernetes: ">=1.33"}}
  # From releases/README.md.
  - {versions: "1.12.x", supports: {kubernetes: "1.22 - 1.32"}}
  - {versions: "1.13.x", supports: {kubernetes: "1.21 - 1.27"}}
  - {versions: "1.14.x", supports: {kubernetes: "1.24 - 1.31"}}
  - {versions: "1.15.x", supports: {kubernetes: "1.25 - 1.32"}}
  - {versions: "1.16.x", supports: {kubernetes: "1.25 - 1.32"}}
  - {versions: "1.17.x", supports: {kubernetes: "1.29 - 1.33"}}
  - {versions: "1.18.x", supports: {kubernetes: "1.29 - 1.33"}}
  - {versions: "1.19.x", supports: {kubernetes: "1.31 - 1.35"}}
  - {versions: "1.20.x", supports: {kubernetes: "1.32 - 1.35"}}
  - {versions: "1.21.x", supports: {kubernetes: "1.33 - 1.36"}}

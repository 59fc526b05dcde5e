# cert-manager: issues and renews certificates
#
# Sources, in github.com/cert-manager/website under content/docs: installation/upgrade.md, installation/helm.md,
# releases/README.md, the release notes of 1.14 and of 1.18 to 1.21, and the upgrade notes of 1.15 to 1.21.
#
# Rehearsed: 1.19.6 -> 1.20.3 -> 1.21.1, after helm install and hopwise import, on a real API server where no
# container runs. The charts were packed from the git tags. The rules for 1.14 and 1.15 met only stand-in releases.
# Only from the docs: everything else. The address of the registry is untested.
namespace: cert-manager
everyMinor: true
latestPatchFirst: true

upstream:
  knownUpTo: "1.21"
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
    # The CRDs are on if installCRDs or crds.enabled is true. The chart fails if both are, so it gets only the new one.
    # With neither in your values, they are on only if installCRDs has the default byDefault, as in a new install.
    values: {installCRDs: byDefault}
    components:
      - name: cert-manager
        values:
          installCRDs: false
          crds:
            enabled: >-
              {{ or (eq (get .Values "installCRDs" | toString) "true")
                (dig "crds" "enabled" (eq (get .Values "installCRDs" | toString) "byDefault") .Values) }}
  - versions: "1.15.x"
    checks:
      - name: gateway-api-flag
        expect: >-
          !from.startsWith('1.14.') ||
          !(values.?config.?featureGates.?ExperimentalGatewayAPISupport.orValue(false) ||
            (values.?extraArgs.orValue([]) + [values.?featureGates.orValue('')])
              .exists(arg, arg.contains('ExperimentalGatewayAPISupport=true'))) ||
          values.?config.?enableGatewayAPI.orValue(false) ||
          values.?extraArgs.orValue([]).exists(arg, arg.startsWith('--enable-gateway-api'))
        message: >-
          From 1.15 on, the feature gate alone does not turn on Gateway API. Add --enable-gateway-api to extraArgs.
          Put it under valuesFor, since 1.14 has no such flag.
  - versions: "1.16.x"
    notes: >-
      The chart now refuses values that it does not know. If you have a Venafi issuer, read the release notes, since
      renewals may fail. Its makers advise a backup first.
  - {versions: ">=1.14.0 <1.14.4", withdrawn: Its makers say to skip it for 1.14.4 or later.}
  - {versions: "1.19.0", withdrawn: It may issue certificates again for no reason.}
  - versions: "1.18.x"
    notes: >-
      The default of a Certificate's privateKey.rotationPolicy changes from Never to Always. Set Never where a key must
      stay. Its makers advise a backup first.
  - versions: "1.20.x"
    notes: >-
      The containers now run as user and group 65532. From 1.19.6 and 1.20.3 on, the role cert-manager-edit cannot
      create Challenges or write Orders. Its makers advise a backup first.
  - versions: "1.21.x"
    notes: >-
      The port of the controller's metrics is now named http-metrics. The chart refuses the values path and targetPort
      of prometheus.servicemonitor, and path of prometheus.podmonitor. Its makers advise a backup first.
    checks:
      # The chart drops the Role that lets the controller make tokens for its own account.
      # An issuer that names that account needs another Role.
      - name: token-role
        expect: >-
          list('rbac.authorization.k8s.io/v1', 'Role', '')
            .filter(r, r.metadata.name.endsWith('-tokenrequest') &&
              r.metadata.?labels[?'app.kubernetes.io/component'].orValue('') == 'controller')
            .all(old, old.rules[0].resourceNames.all(account,
              !(list('cert-manager.io/v1', 'ClusterIssuer', '') + list('cert-manager.io/v1', 'Issuer', old.metadata.namespace))
                .exists(i, i.?spec.?vault.?auth.?kubernetes.?serviceAccountRef.?name.orValue('') == account ||
                  i.?spec.?acme.?solvers.orValue([]).exists(s,
                    s.?dns01.?route53.?auth.?kubernetes.?serviceAccountRef.?name.orValue('') == account)) ||
              list('rbac.authorization.k8s.io/v1', 'Role', old.metadata.namespace).exists(r,
                r.metadata.name != old.metadata.name && r.?rules.orValue([]) != null && r.?rules.orValue([]).exists(rule,
                  'serviceaccounts/token' in rule.?resources.orValue([]) && account in rule.?resourceNames.orValue([account])))))
        message: >-
          An issuer's serviceAccountRef names cert-manager's own account, for which 1.21 can no longer make tokens.
          Give the issuer an account of its own, or copy the tokenrequest Role and its RoleBinding under another name.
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

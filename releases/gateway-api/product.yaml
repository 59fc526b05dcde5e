# Gateway API: the CRDs of its standard channel
#
# Source, in github.com/kubernetes-sigs/gateway-api: site/content/en/guides/crd-management/_index.md.
#
# Rehearsed: 0.6.2 -> 1.1.0 -> 1.3.0, and 1.3.0 -> 1.6.1, from a git mirror, on a real API server.
# Only from the docs: what a gateway controller does.
#
# It needs no stops: Hopwise finds them from the versions that the CRDs store and serve, and rewrites stored objects.
# There is no downgrade, since older CRDs would drop the newer fields from your objects.
upstream:
  knownUpTo: "1.6"
  versions: ">=0.6"
  sources:
    - {url: https://github.com/kubernetes-sigs/gateway-api.git, ref: "v{{ .Version }}", paths: [config/crd/standard]}

defaults:
  downgradeTo: none
  notes: There is no way back. Check that your gateway controller supports this version.
  components:
    - {name: crds}
  # v1beta1 is the one version of GatewayClass that every release from 0.6 to 1.6 serves.
  checks:
    - name: classes-accepted
      expect: >-
        list('gateway.networking.k8s.io/v1beta1', 'GatewayClass', '').all(g,
          !g.?status.?conditions.orValue([]).exists(c, c.type == 'Accepted' && c.status == 'False'))
      message: A controller has rejected its GatewayClass. Fix or delete that first, so that a fault of the upgrade can be told apart.
  actions:
    - name: classes-still-accepted
      after: crds
      wait:
        until: >-
          list('gateway.networking.k8s.io/v1beta1', 'GatewayClass', '').all(g,
            !g.?status.?conditions.orValue([]).exists(c, c.type == 'Accepted' && c.status == 'False'))

# There is no supports: its makers promise at least the five newest minor versions of Kubernetes, and list none by release.
defaultsFor:
  - {versions: ">=1.5", requires: {kubernetes: ">=1.31"}} # TLSRoute's validation uses a function that older servers lack.

# Istio: a service mesh with sidecars, upgraded in place
#
# Sources, on istio.io: docs/setup/upgrade/in-place, docs/setup/upgrade/helm, and the announcements of 1.27 to 1.30.
# The oldest Kubernetes is that of istioctl/pkg/install/k8sversion/version.go in github.com/istio/istio.
#
# Rehearsed: 1.27.9 -> 1.28.10, and 1.28.10 -> 1.29.6 -> 1.30.3, from a git mirror, on a real API server where no
# container runs.
# Only from the docs: what istiod does, the injection of sidecars, and the way back.
#
# Each upgrade restarts every workload that has a sidecar, one pod at a time. Gateways, istio-cni, ambient mode and
# canary upgrades with revisions are not covered.
namespace: istio-system
everyMinor: true

upstream:
  knownUpTo: "1.30"
  versions: ">=1.27"
  sources:
    - {url: https://github.com/istio/istio.git, ref: "{{ .Version }}", paths: [manifests/charts/base], into: base}
    - {url: https://github.com/istio/istio.git, ref: "{{ .Version }}", paths: [manifests/charts/istio-control/istio-discovery], into: istiod}

defaults:
  requires: {kubernetes: ">=1.29"}
  notes: Run istioctl x precheck first. Every pod with a sidecar is restarted, within its disruption budget.
  values: {global: {hub: docker.io/istio}} # The charts in git name development images. istiod's tag is set below.
  # istiod makes the sidecars' image from global.hub, which mirrors cannot change. With a mirror, set that value too.
  extraImages: ["docker.io/istio/proxyv2:{{ .Version }}"]
  components:
    - {name: base, path: base, releaseName: istio-base}
    - {name: istiod, path: istiod, releaseName: istiod, values: {global: {tag: "{{ .Version }}"}}}
  rules:
    # Once it is ready, istiod changes this from Ignore to Fail.
    - {name: validation, select: {kind: ValidatingWebhookConfiguration}, ignore: [/webhooks/0/failurePolicy]}
  checks:
    # A sidecar that the last upgrade left behind would be two minor versions older than istiod after this one.
    - name: sidecars-current
      expect: >-
        list('v1', 'Pod', '')
          .filter(p, 'sidecar.istio.io/status' in p.metadata.?annotations.orValue({}) && p.status.phase == 'Running')
          .all(p, (p.spec.containers + p.spec.?initContainers.orValue([])).all(c, c.name != 'istio-proxy' ||
            [from, version].exists(v, c.image.contains(':' + v.substring(0, v.lastIndexOf('.') + 1)))))
      message: A running pod has a sidecar from an older minor version of Istio. Restart it first.
  actions:
    # Only pods that their controller makes again. Those of Jobs, and those with no owner, are left to you.
    - name: restart-sidecars
      after: istiod
      optional: true
      timeout: 15m
      delete:
        select:
          apiVersion: v1
          kind: Pod
          namespace: "*"
          where: >-
            'sidecar.istio.io/status' in object.metadata.?annotations.orValue({}) &&
            object.metadata.?ownerReferences.orValue([]).exists(o, o.kind in ['ReplicaSet', 'StatefulSet', 'DaemonSet']) &&
            (object.spec.containers + object.spec.?initContainers.orValue([])).exists(c,
              c.name == 'istio-proxy' && !(c.image + '-').contains(':' + version + '-'))
      rollout: {concurrency: 1}

# Istio can go back by one minor version. A downgrade runs no action, so restart the sidecars yourself after one.
defaultsFor:
  - {versions: "1.27.x", downgradeTo: ">=1.26"}
  - {versions: "1.28.x", downgradeTo: ">=1.27", requires: {kubernetes: ">=1.30"}}
  - {versions: "1.29.x", downgradeTo: ">=1.28", requires: {kubernetes: ">=1.30"}}
  - {versions: "1.30.x", downgradeTo: ">=1.29"}
  - {versions: ">=1.30", requires: {kubernetes: ">=1.32"}}
  # From the announcements.
  - {versions: "1.27.x", supports: {kubernetes: "1.29 - 1.33"}}
  - {versions: "1.28.x", supports: {kubernetes: "1.30 - 1.34"}} # It also names 1.29, which istioctl does not take.
  - {versions: "1.29.x", supports: {kubernetes: "1.31 - 1.35"}}
  - {versions: "1.30.x", supports: {kubernetes: "1.32 - 1.36"}}

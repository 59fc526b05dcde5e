# For the chart istiod alone. The chart base is a product of its own, and each hop waits until that has gone first.
# Leave any tag out of your values, or the images stay as they are. The check and the restarts take in every sidecar,
# so remove them if the cluster has several revisions.
# Rehearsed with this chart: 1.28.10 -> 1.29.6 -> 1.30.3, after helm install and hopwise import, on a real API server
# where no container runs. The charts were packed from the git tags, so the address is untested.
upstream:
  sources:
    - {url: https://istio-release.storage.googleapis.com/charts, chart: istiod}

defaults:
  values: null # The published chart names its own images.
  components:
    - {name: istiod}

defaultsFor:
  - versions: "*"
    actions:
      # The chart base labels its CRDs with its version. CRDs with no such label are not waited for.
      - name: base-first
        timeout: 15m
        wait:
          until: >-
            [get('apiextensions.k8s.io/v1', 'CustomResourceDefinition', '', 'virtualservices.networking.istio.io')]
              .filter(crd, crd != null).map(crd, crd.metadata.?labels[?'app.kubernetes.io/version'].orValue(version))
              .all(base, int(base.split('.')[1]) >= int(version.split('.')[1]))
  - versions: "1.30.x"
    notes: >-
      The images now come from registry.istio.io by default. Run istioctl x precheck first. Every pod with a sidecar is
      restarted, within its disruption budget.

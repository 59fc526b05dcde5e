# For the chart base alone, which has Istio's CRDs. It restarts no pod. The chart istiod is a product of its own.
# Raise both by one minor version at a time.
# Rehearsed with this chart: 1.28.10 -> 1.29.6 -> 1.30.3, after helm install and hopwise import, on a real API server
# where no container runs. The charts were packed from the git tags, so the address is untested.
upstream:
  sources:
    - {url: https://istio-release.storage.googleapis.com/charts, chart: base}

defaults:
  notes: Run istioctl x precheck first. Upgrade istiod next.
  values: null
  extraImages: null
  components:
    - {name: base}
  checks: null
  actions: null

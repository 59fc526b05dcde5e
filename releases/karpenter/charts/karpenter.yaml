# For the chart karpenter alone. Hopwise upgrades the CRDs in its crds folder, which Helm does not.
# If karpenter-crd is installed too, the CRDs belong to the one that is adopted first.
# Rehearsed with this chart: 1.0.14 -> 1.14.1, beside the other chart, after helm install and hopwise import, on a real
# API server where no container runs. The charts were packed from the git tags, so the address is untested.
upstream:
  sources:
    - {url: "oci://public.ecr.aws/karpenter/karpenter"}

defaults:
  components:
    - {name: controller}

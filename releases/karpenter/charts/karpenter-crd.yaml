# For the chart karpenter-crd alone. The chart karpenter is a product of its own, and has the approvals for IAM.
# Raise both by one stop at a time, and this one first.
# Rehearsed with this chart: 1.0.14 -> 1.14.1, beside the other chart, which had the CRDs, after helm install and
# hopwise import, on a real API server where no container runs. The charts were packed from the git tags, so the address
# is untested.
upstream:
  sources:
    - {url: "oci://public.ecr.aws/karpenter/karpenter-crd"}

defaults:
  components:
    - {name: crds}

defaultsFor:
  # The notes and actions above are the controller's.
  - {versions: "*", notes: null, actions: null}
  - versions: ">=1.1"
    actions:
      # These CRDs drop v1beta1, which a controller older than 1.0 needs.
      - name: controller-at-v1
        from: "<1.1.0"
        timeout: 15m
        wait:
          until: >-
            list('apps/v1', 'Deployment', '').map(d, d.metadata.?labels.orValue({})).all(labels,
              labels[?'app.kubernetes.io/name'].orValue('') != 'karpenter' ||
              !labels[?'app.kubernetes.io/version'].orValue('').matches('^v?0[.]'))
      - {name: manifests-at-v1, from: "<1.1.0", approval: Change Karpenter's resources from v1beta1 to v1 in every manifest that you deploy.}
      - {name: store-v1, from: "<1.1.0", storageVersion: {select: {name: "*.karpenter.*"}, to: v1}}

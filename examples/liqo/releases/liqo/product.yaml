namespace: liqo
defaults:
  values:
    virtualKubelet:
      image: {name: ghcr.io/liqotech/virtual-kubelet}
    kubeletTimeout: 5m
  components:
    - {name: crds, path: crds}
    - {name: core, path: ../chart, values: {tag: "v{{ .Version }}"}}
  actions:
    # Liqo's controller makes the VirtualNodes, so they are patched and never owned.
    - name: virtual-kubelets
      after: core
      optional: true # A cluster with no peer has none.
      timeout: "{{ .Values.kubeletTimeout }}"
      patch:
        select: {apiVersion: offloading.liqo.io/v1beta1, kind: VirtualNode, namespace: "*"}
        json:
          - op: replace
            path: /spec/template/spec/template/spec/containers/0/image
            value: "{{ .Values.virtualKubelet.image.name }}:v{{ .Version }}"
      rollout:
        concurrency: 1
        # A VirtualNode says Running all along, so ask the Deployment that is made from it.
        done: >-
          [get('apps/v1', 'Deployment', unit.metadata.namespace, unit.spec.template.metadata.name)].all(d,
          d != null &&
          d.spec.template.spec.containers[0].image == unit.spec.template.spec.template.spec.containers[0].image &&
          d.status.observedGeneration == d.metadata.generation &&
          [d.status.replicas, d.status.updatedReplicas, d.status.availableReplicas].all(n, n == d.spec.replicas))

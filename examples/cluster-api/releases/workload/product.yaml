everyMinor: true # A control plane moves one minor version at a time.
defaults:
  values:
    controlPlane: {replicas: 3}
    pools:
      - {name: general, replicas: 3}
    maxPods: 110
    soak: 30m
  components:
    - {name: cluster, path: ../common/cluster.yaml.tmpl}
    - {name: control-plane, path: ../common/control-plane.yaml.tmpl, timeout: 1h}
    - name: pools
      path: ../common/pools.yaml.tmpl
      timeout: 2h
      rollout:
        select: {kind: MachineDeployment}
        maxLag: 3 # A kubelet may be three minor versions behind its API server.
        afterEach:
          - {name: soak, wait: {duration: "{{ .Values.soak }}"}}
  rules:
    # A MachineSet needs its templates until its last machine is gone.
    - select: {kind: DockerMachineTemplate}
      prune: >-
        !list('cluster.x-k8s.io/v1beta2', 'MachineSet', object.metadata.namespace).exists(s,
        s.spec.template.spec.infrastructureRef.name == object.metadata.name)
    - select: {kind: KubeadmConfigTemplate}
      prune: >-
        !list('cluster.x-k8s.io/v1beta2', 'MachineSet', object.metadata.namespace).exists(s,
        s.spec.template.spec.bootstrap.?configRef.?name.orValue('') == object.metadata.name)

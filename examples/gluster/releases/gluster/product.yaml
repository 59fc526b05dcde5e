namespace: gluster
defaults:
  values:
    server: {image: registry.example.com/gluster/server, replicas: 3}
    csi: {image: registry.example.com/gluster/csi-driver}
    # CEL, for both the drain and the wait: the pod `object` mounts a Gluster volume on the unit's node.
    usesVolume: >-
      object.spec.?nodeName.orValue('') == unit.spec.nodeName &&
      object.spec.?volumes.orValue([]).exists(v, has(v.persistentVolumeClaim) &&
      list('v1', 'PersistentVolume', '').exists(pv,
      pv.spec.?csi.?driver.orValue('') == 'org.gluster.glusterfs' && has(pv.spec.claimRef) &&
      pv.spec.claimRef.namespace == object.metadata.namespace && pv.spec.claimRef.name == v.persistentVolumeClaim.claimName))
  # Servers go first: an older client works with a newer server.
  # Both workloads are OnDelete, so applying them restarts nothing. The actions do.
  components:
    - {name: server, path: ../common/server.yaml.tmpl}
    - {name: csi, path: ../common/csi.yaml.tmpl}
  actions:
    - name: replace-servers
      after: server
      when: [upgrade, change]
      optional: true
      delete:
        select:
          kind: Pod
          labels: app=gluster-server
          where: >-
            object.metadata.labels['controller-revision-hash'] !=
            get('apps/v1', 'StatefulSet', object.metadata.namespace, 'gluster').status.updateRevision
      rollout:
        beforeEach:
          - {name: healed, job: ../common/healed.yaml.tmpl, timeout: 6h}
    - name: replace-csi
      after: csi
      when: [upgrade, change]
      optional: true
      delete:
        select:
          kind: Pod
          labels: app=gluster-csi-node
          where: >-
            object.metadata.labels['pod-template-generation'] !=
            get('apps/v1', 'DaemonSet', object.metadata.namespace, 'gluster-csi-node').metadata.annotations['deprecated.daemonset.template.generation']
      rollout:
        # A node that someone else has cordoned must not be uncordoned here.
        defer: get('v1', 'Node', '', unit.spec.nodeName).spec.?unschedulable.orValue(false)
        beforeEach:
          - name: cordon
            patch:
              select: {kind: Node, name: "{{ .Unit.spec.nodeName }}"}
              merge: {spec: {unschedulable: true}}
          - name: drain
            optional: true
            timeout: 30m
            delete:
              select: {kind: Pod, namespace: "*", where: "{{ .Values.usesVolume }}"}
          # A pod that tolerates the cordon can come back.
          - name: unused
            wait: {until: "!list('v1', 'Pod', '').exists(object, {{ .Values.usesVolume }})"}
        afterEach:
          - name: uncordon
            patch:
              select: {kind: Node, name: "{{ .Unit.spec.nodeName }}"}
              merge: {spec: {unschedulable: null}}

components:
  - {name: crds, path: ../0.17.0/crds}
  - {name: manager, path: ../common/manager.yaml.tmpl}
  - {name: webhook, path: ../common/webhook.yaml.tmpl}
actions:
  - name: qualify-operator
    from: "<0.18.0"
    before: crds
    optional: true
    patch:
      select: {apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, namespace: "*"}
      merge: {spec: {operator: {kind: Operator}}}

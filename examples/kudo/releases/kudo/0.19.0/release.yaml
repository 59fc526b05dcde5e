notes: An Instance's dependencies move to an annotation, and an OperatorVersion gains appVersion.
actions:
  # 0.18.0's migration. Without it here, Hopwise would stop at 0.18.0 on the way.
  - name: qualify-operator
    from: "<0.18.0"
    before: crds
    optional: true
    patch:
      select: {apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, namespace: "*"}
      merge: {spec: {operator: {kind: Operator}}}
  # Before the CRDs change, as the new schema drops the field.
  - name: save-dependencies
    from: "<0.19.0"
    before: crds
    optional: true
    patch:
      select: {apiVersion: kudo.dev/v1beta1, kind: Instance, namespace: "*", where: has(object.spec.dependencies)}
      merge:
        metadata:
          annotations: {kudo.dev/dependencies: '{{ join "," .Object.spec.dependencies }}'}
        spec: {dependencies: null}
  # After they change, as only the new schema has the field.
  - name: fill-app-version
    from: "<0.19.0"
    after: crds
    optional: true
    patch:
      select: {apiVersion: kudo.dev/v1beta1, kind: OperatorVersion, namespace: "*", labels: kudo.dev/app-version}
      merge:
        spec: {appVersion: '{{ index .Object.metadata.labels "kudo.dev/app-version" }}'}

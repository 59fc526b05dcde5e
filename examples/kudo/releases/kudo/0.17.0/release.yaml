actions:
  - name: require-kubernetes-version
    from: "<0.17.0"
    before: crds
    optional: true
    patch:
      select: {apiVersion: kudo.dev/v1beta1, kind: Operator, namespace: "*", where: "!has(object.spec.kubernetesVersion)"}
      merge: {spec: {kubernetesVersion: 1.15.0}}

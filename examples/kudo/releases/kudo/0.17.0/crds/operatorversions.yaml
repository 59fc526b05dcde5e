apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operatorversions.kudo.dev
spec:
  group: kudo.dev
  scope: Namespaced
  names: {kind: OperatorVersion, plural: operatorversions}
  versions:
    - name: v1beta1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                operator: {type: object, x-kubernetes-preserve-unknown-fields: true}
                version: {type: string}

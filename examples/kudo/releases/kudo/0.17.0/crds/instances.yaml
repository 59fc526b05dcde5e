apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: instances.kudo.dev
spec:
  group: kudo.dev
  scope: Namespaced
  names: {kind: Instance, plural: instances}
  versions:
    - name: v1beta1
      served: true
      storage: true
      subresources: {status: {}}
      schema:
        openAPIV3Schema:
          type: object
          properties:
            status: {type: object, x-kubernetes-preserve-unknown-fields: true}
            spec:
              type: object
              properties:
                operatorVersion: {type: object, x-kubernetes-preserve-unknown-fields: true}
                parameters: {type: object, additionalProperties: {type: string}}
                planExecution: {type: object, x-kubernetes-preserve-unknown-fields: true}
                dependencies: {type: array, items: {type: string}}

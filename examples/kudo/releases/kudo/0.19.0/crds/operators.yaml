apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: operators.kudo.dev
spec:
  group: kudo.dev
  scope: Namespaced
  names: {kind: Operator, plural: operators}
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
                description: {type: string}
                kubernetesVersion: {type: string}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: virtualnodes.offloading.liqo.io
spec:
  group: offloading.liqo.io
  scope: Namespaced
  names: {kind: VirtualNode, plural: virtualnodes}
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
                clusterID: {type: string}
                createNode: {type: boolean}
                labels: {type: object, additionalProperties: {type: string}}
                template: {type: object, x-kubernetes-preserve-unknown-fields: true}
                offloadingPatch: {type: object, x-kubernetes-preserve-unknown-fields: true}

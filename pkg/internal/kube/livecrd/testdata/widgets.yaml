apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.k8s.io
  annotations: {api-approved.kubernetes.io: unapproved}
spec:
  group: example.k8s.io
  scope: Cluster
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns: [{name: Size, type: integer, jsonPath: .spec.size}]
      schema:
        openAPIV3Schema:
          type: object
          properties:
            metadata: {type: object}
            status: {type: object, properties: {phase: {type: string}}}
            spec:
              type: object
              required: [size]
              maxProperties: 8
              properties:
                size: {type: integer, minimum: 1}
                color: {type: string, enum: [red, blue], default: blue}
                port: {x-kubernetes-int-or-string: true}
                tags: {type: array, items: {type: string}}
                free: {type: object, x-kubernetes-preserve-unknown-fields: true, properties: {known: {type: object}}}
                pod: {type: object, x-kubernetes-embedded-resource: true, properties: {spec: {type: object}}}
                limits: {type: object, additionalProperties: {type: object, properties: {most: {type: integer}}}}
                disks:
                  type: array
                  x-kubernetes-list-type: map
                  x-kubernetes-list-map-keys: [name]
                  items: {type: object, required: [name], properties: {name: {type: string}, fast: {type: boolean}}}
---
apiVersion: example.k8s.io/v1
kind: Widget
metadata: {name: mine}
spec:
  size: 3
  color: red
  port: http
  tags: [a, a]
  free: {extra: 1, name: 2, known: {extra: 1}}
  pod: {apiVersion: v1, kind: Pod, metadata: {name: pod}, spec: {}}
  limits: {cpu: {most: 2}}
  disks: [{name: first, fast: true}]

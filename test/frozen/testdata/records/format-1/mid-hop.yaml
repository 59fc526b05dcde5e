apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    kubernetes.io/metadata.name: mid-hop-state
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: hopwise-action
    operation: Update
    time: "2026-12-25T16:48:20Z"
  name: mid-hop-state
  uid: eea10678-d373-462d-a250-52b29f2c7385
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    kubernetes.io/metadata.name: mid-hop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:labels:
          .: {}
          f:kubernetes.io/metadata.name: {}
    manager: hopwise-action
    operation: Update
    time: "2026-12-25T16:48:20Z"
  name: mid-hop
  uid: 8579cb57-f106-45f7-8ccb-d87b0e579ce6
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/0zQTY6TMQwA0Lt4SyM5jn/iXgWxsBOHqYRY0GE16t1Z8akneNL7gvr9+edRT7h//4KPeH7AHYy5hHvH5LOwMAppuxvc4O9jwx1McA1VaVRijcN7i5DedG2VxTI2J9zg+Rk/C+79BudRv/YT7hCblrNNlBSOxKlRcqbC63bxRY5zjFxpxzeSpOehIPjPC5qX9t2IyxrP6s3Hjma9sudMrrXhDdWqySIuUdxX9kLUY3PB63aho6hr7VPkulgzhyCHyYXOczrTkDYyovHx0ULHbLZoMvmaVApvaHRVt5B5UvzkHHasr4p3lA/XyEMi/fBB87E5KPBCxb2WH2xWhY1HYZuu2abq0DX6WtjhiqY3/thUqxAmc0wT3ESZXb91mbIJXj9e/wIAAP//wG9BKPwBAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:48:23Z"
  labels:
    hopwise.dev/blob: 0a70780f75260917bfe606a0
    hopwise.dev/format: "1"
    hopwise.dev/record: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2026-12-25T16:48:23Z"
  name: hopwise.shop.0a70780f75260917bfe606a0.0
  namespace: mid-hop-state
  uid: efe24e76-0209-48e9-8a0b-b67a98e5e1e7
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4SRwa6cIBiFX8WcVZuggyAqJH2Brru6bRegv465oxhgbtJMfPdGOu2quXfJFz5yOOeBq99hHlhGGFjbKa646vqpB8Prsp30vs/BjgSGKfgVBnXFKw6G5GEgnodANvoNBvIERbKvFIunGovTLH7cOZf0JRvFp0A3spHiJV79fsnW5cmqX3a9mfozGGKyIdEZQ3DRlrUohfpWt6bpjairTmrZ8ka2L/kq7fH8ix3S4rdi8Nu0hPUk770iK6Gbrue8Fi842F97XeZgE31k11VfN6JXkucMo98IJoU7MVxtvMKgdVzrqe2EE3oQWrhBkCPdnAXaMFOKMN8fmIO/7zBwNg1X/Cv/q3dg2OxKcbcDwWBdxvIc7Q/NICctteOtUmMHhjcKcclrvNVguOd1p7EjJUddOt2osuFcl7qfbDk5aqepneQwKhw/D4bBr7vfaEtFpJSWbc61vl8i10JrKfW5xH9aUJKLQbi+lUoK5ahrGuFIE46DYQmBcmR3IxisyxxsIhzH7wAAAP//wzFTOZ8CAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:48:23Z"
  labels:
    hopwise.dev/blob: 92bad58a985af27262441fa2
    hopwise.dev/format: "1"
    hopwise.dev/record: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2026-12-25T16:48:23Z"
  name: hopwise.shop.92bad58a985af27262441fa2.0
  namespace: mid-hop-state
  uid: cb8b1336-ee2c-4672-b4ea-f4544d2ec9cf
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5xU3WvkNhD/V8w8+xLZ8n5YcA9HSx9KWwoHfenmQR+jXeVsyUjaPcLi/72M197kkg1NKwiEtUbz+5o5Q9JhQBBnOGFMLngQUN+xOwYleNkjCEiHMEAJQwzmqDMISIcwwOVzGqSmO70zny6/6u6YMkZ6ca7PmDKMYwk69EPw6HMC8fd5+ZwwZ+f3CUrIrsdwzCA4ez4lBPWIei5yhl7+5rwBAT8Fb93+d/k+mhnCtcdYvuB5qqCEFI5xohCxQ5kw3RPf+6Xi+s/dk+y7u9wPnaCyg0wHEIB1y7acK602tjWsXqlW2VrWUMJjCh7EGeTg/sJF2qmlkVkSi6QP2Mur4GN5i1ePWS4Fr9nc9mAcx/L8o1BfUUfM79y/vAICurB3nmA8R2HC+z8kWkO5SMSxrtZoLNbtWjdrpfiKNXKz+pBEx0RRAl0fTvrL588Ebvb+SumGQBciF16vEzqO40MJEaWhFH7cdXgowfnhSDkEy1pTMc02nLe8QtvUHFvDyfYe+0DmRtSOBgusZVvdYrPCtan02rAta9uKU4gS4gRiycfD5Nzs8ndU/2Uk9jEcBxAgh4FGaVbpZxy68NSj/1fzqd2Hp+M7Kvq7PRNWtbW0dWu0scpKq5VidWsoEo+3ZoIQ309BuwX6hr0E9R1zS0gD6ov+Q+e0TCCqEhJ2qHOYtlIvsz78JhV2ie7JgVSjJ2lFZeyHTuZpIb7s3L1zf+mmg8/SeYzk5xlcL/c0Ud9RiVfbdOr0MNJ5P4dv9P0hfXLL66bVbavRNHbNNK9WemU3UL5N31Zvmanahm94zdh6pSzfrFiDtPnepu+hBKmzC/5CY05i7/aRNClBoQ2RiC3rkYY4KBDLnSkRQPtnrtW0omP/spYUKEn3GE6yozV+QP2tyAcsQjQY0x0QkMegJoPm7peXKd9uHhdRKLLy/lTtPCVHFL8GtfOLbaI4EwZRzA+MO09uiZ0vipy7r6iDN+mLzRh/cd6lAxpRsOnrHILpalFcq+hETFnG/GfonH4SxR94wkg1dJ5DMFfS+fQKRllM4RDFbmF2ScgOxt20fK9LRlVMNtuG6RVf2dZyvpZt0zAO4z8BAAD//1sOpTi2BwAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:48:21Z"
  labels:
    hopwise.dev/blob: d26ccf3faeaa20ec3a2c7f4b
    hopwise.dev/format: "1"
    hopwise.dev/record: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2026-12-25T16:48:21Z"
  name: hopwise.shop.d26ccf3faeaa20ec3a2c7f4b.0
  namespace: mid-hop-state
  uid: 84e51fbe-a5f8-40d3-83fe-5f71b045aa36
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVS4vkNhD+K6HOzowly/ID9hCSY3IK5BLmUJLK3Z7YlrDkGYbG/z2U+7EzO91sZyGGhsaWVPXV99ABovWBoD3AC82x9xO0IB7yhxwymHAkaCHufYAMwuzdYhO0EPc+wPFzDGh5zdi7n49v7bDERDOfeNqfKCZY1wysH4OfaEoR2r8P58+RUuqnXYQMUj+SXxK0Rf71ycCbZ7KnTb3jk//pJwct/Oqnrt/9gbe7ObVwqbFm73C+CMgg+mXeIMw0EEaKj4z38bzj8ufhDcfhIY1haHnbHuMeWtCdQXSCKl2TtlZ3ohGobAEZPEc/QXsADP1fdB7tVtJhQkYR7Z5GvAx8za7hGinhecO3aK5zsK5rdvg4qD/JzpRurD+eAi0MftdP3MZXKWz9/sCINGTnERUkhSbXkWy0VdqYoswVVuVdI1oiSwms3L/YX7584eZO3F8gXRnQEcgR17cKXdf1KYOZ0LEK72cdnjLop7CwDsFQXrnOlIXNhdOETa0EuopRjzR6Jncm27OxQFa66LSuVK2llHUhtSiq2lasPaKtibM+njbmTiwPtEP79n+64lThbk9sufB43LXZ4b0TKqWoVELkRnU2pxwpl65pGObzd52wRNbfMqV++Elu6XO3GY7t/AjZn+B8pFjUqGyjJUqqmkJ0hLKyDUL2mWIsUVdSOllVjSqkQi0FWWc49S4590rmv5C5m/0SoAUMgaPxpPrfKAz+baTpu2bmcncz+0qGfxupnzJOdYoK08myFJ3q8qopnEKJfENcZZY7ftyC41rTV+zKrd4wawYxkD36KQy9xQityCDSQDb57ZYZMdn972hoiLwOA0+Nj+QrJ9EYBkzEX95XHm6sP1ezfkrYTzSzPw/Qj7hjhb6SaTfZnPqFll/B+rTycztXPs33g9Rqkk6TxqLsSClbC1GbUqnraZKXQlppjEFUwojcGlNjzdK6kibvMytXTtS2E3WuGqHKrhZdYykvYP03AAD//4WMoe8FCAAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    hopwise.dev/blob: e32489af40719203399311f2
    hopwise.dev/format: "1"
    hopwise.dev/record: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        .: {}
        f:data: {}
      f:immutable: {}
      f:metadata:
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2026-12-25T16:48:20Z"
  name: hopwise.shop.e32489af40719203399311f2.0
  namespace: mid-hop-state
  uid: 6d98fad4-057c-4b65-9243-5cbfea9ff10a
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  creationTimestamp: "2026-12-25T16:48:20Z"
  generation: 1
  managedFields:
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:product: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:20Z"
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
        f:approvals: {}
        f:conditions:
          .: {}
          k:{"type":"Ready"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Reconciling"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Stalled"}:
            .: {}
            f:lastTransitionTime: {}
            f:message: {}
            f:observedGeneration: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:history: {}
        f:message: {}
        f:observedGeneration: {}
        f:path: {}
        f:phase: {}
        f:record:
          .: {}
          f:format: {}
          f:installed: {}
          f:inventory: {}
          f:journal: {}
          f:target: {}
        f:since: {}
        f:steps: {}
        f:target: {}
        f:version: {}
    manager: hopwise
    operation: Update
    subresource: status
    time: "2026-12-25T16:48:23Z"
  name: shop
  namespace: mid-hop-state
  uid: 55836f64-c77d-41dd-a63c-5a314a50ae5e
spec:
  product: shop
status:
  approvals:
  - 2.0.0/confirm
  conditions:
  - lastTransitionTime: "2026-12-25T16:48:21Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: Waiting
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-25T16:48:21Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: Waiting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T16:48:20Z"
    message: ""
    observedGeneration: 1
    reason: Waiting
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2026-12-25T16:48:20Z"
    time: "2026-12-25T16:48:21Z"
    to: 1.0.0
  message: |-
    hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.
    to give it: hopwise approve shop 2.0.0/confirm
  observedGeneration: 1
  path:
  - 2.0.0
  - 3.0.0
  phase: Waiting
  record:
    format: 1
    installed:
    - hopwise.shop.e32489af40719203399311f2.0
    inventory:
    - hopwise.shop.0a70780f75260917bfe606a0.0
    journal:
    - hopwise.shop.92bad58a985af27262441fa2.0
    target:
    - hopwise.shop.d26ccf3faeaa20ec3a2c7f4b.0
  since: "2026-12-25T16:48:23Z"
  steps:
  - action migrate
  - component settings
  target: 3.0.0
  version: 1.0.0
---
apiVersion: v1
data:
  use: until 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    hopwise.dev/installation: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:use: {}
      f:metadata:
        f:annotations:
          f:config.k8s.io/owning-inventory: {}
        f:labels:
          f:hopwise.dev/installation: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:20Z"
  name: legacy
  namespace: mid-hop
  uid: 750c3665-2e57-4a91-aa51-6cd65c453d4b
---
apiVersion: v1
data:
  schema: 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    hopwise.dev/installation: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:schema: {}
      f:metadata:
        f:annotations:
          f:config.k8s.io/owning-inventory: {}
        f:labels:
          f:hopwise.dev/installation: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:23Z"
  name: settings
  namespace: mid-hop
  uid: 5079e61d-24e7-48e1-93da-71eb1b8b4ecd
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2026-12-25T16:48:20Z"
  labels:
    hopwise.dev/installation: shop
  managedFields:
  - apiVersion: v1
    fieldsType: FieldsV1
    fieldsV1:
      f:data:
        f:user: {}
      f:metadata:
        f:annotations:
          f:config.k8s.io/owning-inventory: {}
        f:labels:
          f:hopwise.dev/installation: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:20Z"
  name: login
  namespace: mid-hop
  uid: 8ff14235-3baa-4f93-a638-7c28429c82e6
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T16:48:21Z"
  generation: 1
  labels:
    hopwise.dev/installation: shop
  managedFields:
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:config.k8s.io/owning-inventory: {}
        f:labels:
          f:hopwise.dev/installation: {}
      f:spec:
        f:replicas: {}
        f:selector: {}
        f:template:
          f:metadata:
            f:labels:
              f:app: {}
          f:spec:
            f:containers:
              k:{"name":"web"}:
                .: {}
                f:image: {}
                f:name: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:21Z"
  - apiVersion: apps/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:deployment.kubernetes.io/revision: {}
      f:status:
        f:availableReplicas: {}
        f:conditions:
          .: {}
          k:{"type":"Available"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
          k:{"type":"Progressing"}:
            .: {}
            f:lastTransitionTime: {}
            f:lastUpdateTime: {}
            f:message: {}
            f:reason: {}
            f:status: {}
            f:type: {}
        f:observedGeneration: {}
        f:readyReplicas: {}
        f:replicas: {}
        f:updatedReplicas: {}
    manager: kube-controller-manager
    operation: Update
    subresource: status
    time: "2026-12-25T16:48:21Z"
  name: web
  namespace: mid-hop
  uid: 599ec9f0-7ee0-43e0-896b-86636c31cc01
spec:
  progressDeadlineSeconds: 600
  replicas: 1
  revisionHistoryLimit: 10
  selector:
    matchLabels:
      app: web
  strategy:
    rollingUpdate:
      maxSurge: 25%
      maxUnavailable: 25%
    type: RollingUpdate
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - image: web:1.0.0
        imagePullPolicy: IfNotPresent
        name: web
        resources: {}
        terminationMessagePath: /dev/termination-log
        terminationMessagePolicy: File
      dnsPolicy: ClusterFirst
      restartPolicy: Always
      schedulerName: default-scheduler
      securityContext: {}
      terminationGracePeriodSeconds: 30

apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: mid-hop-state
  uid: 8c9c1c0c-ff6f-461e-9a0b-6b03dfd022a6
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: mid-hop
  uid: 995e67ce-73e6-40cd-84b8-0853f930807a
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4SRTY6cMBhEr4JqlUiG8S9gS7lA1llNkoUNX9NoGoxs90hRi7tHkM4ykyUPP6tc9cA1bnAPzCMcRk+d0p3iSnMwvM3rQe/blPxIYLikuMBBNLw5/pcIB/n8SORzXOGgDlAV/0a5eqq5Oszqx51zRV9Oo/qU6EY+U37J17i9nNbLkzW//HJz4jMYcvGp0BFDctnWQtbSfJPcae141wjRcs6Nsa/nUdry8RY/lDmu1RDXy5yWg3x0S98o2Ulretm+Ymd/7WWeki/0P7trhNFWW6HVkWGMK8GVdCeGq89XOLSBW3tpOxmkHaSVYZAUyGowFJ8mKhnu+wNTivcNDsGX4QqGZ/lfYwDD6hfKmx8IDss81sdof+gJzqS1HYWSRkgwvFPK87nGuwDD/VyXus4oq0U9dhRqbbmpgx36+kLGjK1WZhg59p87wxCXLa60lipTKfM6nbV+XKLspe01F90/ajCKy0GGvlVGSROo01oGsoR9Z5hTojNzuBEclnlKvhD2/XcAAAD//yzPENigAgAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:08Z"
  labels:
    hopwise.dev/blob: 3b8fdb7d62bc75368fcd12a1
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
    time: "2026-12-25T20:44:08Z"
  name: hopwise.shop.3b8fdb7d62bc75368fcd12a1.0
  namespace: mid-hop-state
  uid: a4d14451-f4ee-4a98-bbfe-2a76c74d851c
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/0zRQYqUQQxA4btkaxekUkkl6auIi6Qq5QyIC/9xNfTdRcSmT/DBe59QPz9+vdcF96+f8BbXG9xBmUu4d0w+CwujkLa7wg1+v2+4gzp5EWsbIqfxXtpMMVvIwSkuhpRwg+sjvhfc+w3Oe/3YF9whNi1nNZQUjkSbUXJswuP25IscbYxcqcc3kqTnoSD4z2dnnWrSunVrfGw1px0tJNOYeoyx4QWdVcYiLlHcV/ZCnEdtweP2REdRn7VPkc/FM3MIcqg8UTfHTc5NuGbjGbOZpzWM7nKkrxgGL2j0OV1D7KT4SRt6tK+KV5QP18hDIv3wQfWxOSjwiQbV1LDeDIUa99WbTfQ2T9B2jjHo75XrX2h64Y/a1AphUsdUwU2U2eeXLiab4PHt8ScAAP//CinOVfwBAAA=
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:08Z"
  labels:
    hopwise.dev/blob: c169c00ed8c002e31ffdf16d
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
    time: "2026-12-25T20:44:08Z"
  name: hopwise.shop.c169c00ed8c002e31ffdf16d.0
  namespace: mid-hop-state
  uid: efa48fd9-e1b4-4fe6-ac66-f21d9dfc9692
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5xU3WvkNhD/V8w8+xLZ8n5YcA9HSx9KWwoHfenmQR+jXeVsyUjaPcLi/72M197kkg1NKwiEtUbz+5o5Q9JhQBBnOGFMLngQUN+xOwYleNkjCEiHMEAJQwzmqDMISIcwwOVzGqSmO70zny6/6u6YMkZ6ca7PmDKMYwk69EPw6HMC8fd5+ZwwZ+f3CUrIrsdwzCA4ez4lBPWIei5yhl7+5rwBAT8Fb93+d/k+mhnCtcdYvuB5qqCEFI5xohCxQ5kw3RPf+6Xi+s/dk+y7u9wPnaCyg0wHEIB1y7acK602tjWsXqlW2VrWUMJjCh7EGeTg/sJF2qmlkVkSi6QP2Mur4GN5i1ePWS4Fr9nc9mAcx/L8o1BfUUfM79y/vAICurB3nmA8R2HC+z8kWkO5SMSxrtZoLNbtWjdrpfiKNXKz+pBEx0RRAl0fTvrL588Ebvb+SumGQBciF16vEzqO40MJEaWhFH7cdXgowfnhSDkEy1pTMc02nLe8QtvUHFvDyfYe+0DmRtSOBgusZVvdYrPCtan02rAta9uKU4gS4gRiycfD5Nzs8ndU/2Uk9jEcBxAgh4FGaVbpZxy68NSj/1fzqd2Hp+M7Kvq7PRNWtbW0dWu0scpKq5VidWsoEo+3ZoIQ309BuwX6hr0E9R1zS0gD6ov+Q+e0TCCqEhJ2qHOYtlIvsz78JhV2ie7JgVSjJ2lFZeyHTuZpIb7s3L1zf+mmg8/SeYzk5xlcL/c0Ud9RiVfbdOr0MNJ5P4dv9P0hfXLL66bVbavRNHbNNK9WemU3UL5N31Zvmanahm94zdh6pSzfrFiDtPnepu+hBKmzC/5CY05i7/aRNClBoQ2RiC3rkYY4KBDLnSkRQPtnrtW0omP/spYUKEn3GE6yozV+QP2tyAcsQjQY0x0QkMegJoPm7peXKd9uHhdRKLLy/lTtPCVHFL8GtfOLbaI4EwZRzA+MO09uiZ0vipy7r6iDN+mLzRh/cd6lAxpRsOnrHILpalFcq+hETFnG/GfonH4SxR94wkg1dJ5DMFfS+fQKRllM4RDFbmF2ScgOxt20fK9LRlVMNtuG6RVf2dZyvpZt0zAO4z8BAAD//1sOpTi2BwAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:07Z"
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
    time: "2026-12-25T20:44:07Z"
  name: hopwise.shop.d26ccf3faeaa20ec3a2c7f4b.0
  namespace: mid-hop-state
  uid: 2222c0e4-15e1-4b08-a7c7-86e52cf8c5e7
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVS4vkNhD+K6HOzowly/ID9hCSY3IK5BLmUJLK3Z7YlrDkGYbG/z2U+7EzO91sZyGGhsaWVPXV99ABovWBoD3AC82x9xO0IB7yhxwymHAkaCHufYAMwuzdYhO0EPc+wPFzDGh5zdi7n49v7bDERDOfeNqfKCZY1wysH4OfaEoR2r8P58+RUuqnXYQMUj+SXxK0Rf71ycCbZ7KnTb3jk//pJwct/Oqnrt/9gbe7ObVwqbFm73C+CMgg+mXeIMw0EEaKj4z38bzj8ufhDcfhIY1haHnbHuMeWtCdQXSCKl2TtlZ3ohGobAEZPEc/QXsADP1fdB7tVtJhQkYR7Z5GvAx8za7hGinhecO3aK5zsK5rdvg4qD/JzpRurD+eAi0MftdP3MZXKWz9/sCINGTnERUkhSbXkWy0VdqYoswVVuVdI1oiSwms3L/YX7584eZO3F8gXRnQEcgR17cKXdf1KYOZ0LEK72cdnjLop7CwDsFQXrnOlIXNhdOETa0EuopRjzR6Jncm27OxQFa66LSuVK2llHUhtSiq2lasPaKtibM+njbmTiwPtEP79n+64lThbk9sufB43LXZ4b0TKqWoVELkRnU2pxwpl65pGObzd52wRNbfMqV++Elu6XO3GY7t/AjZn+B8pFjUqGyjJUqqmkJ0hLKyDUL2mWIsUVdSOllVjSqkQi0FWWc49S4590rmv5C5m/0SoAUMgaPxpPrfKAz+baTpu2bmcncz+0qGfxupnzJOdYoK08myFJ3q8qopnEKJfENcZZY7ftyC41rTV+zKrd4wawYxkD36KQy9xQityCDSQDb57ZYZMdn972hoiLwOA0+Nj+QrJ9EYBkzEX95XHm6sP1ezfkrYTzSzPw/Qj7hjhb6SaTfZnPqFll/B+rTycztXPs33g9Rqkk6TxqLsSClbC1GbUqnraZKXQlppjEFUwojcGlNjzdK6kibvMytXTtS2E3WuGqHKrhZdYykvYP03AAD//4WMoe8FCAAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: hopwise.shop.e32489af40719203399311f2.0
  namespace: mid-hop-state
  uid: fefad342-8b4a-4ed4-9824-41134c57a1cc
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  creationTimestamp: "2026-12-25T20:44:06Z"
  generation: 1
  managedFields:
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:product: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:08Z"
  name: shop
  namespace: mid-hop-state
  uid: 28fe291a-93e1-493a-ad49-20c1a331d247
spec:
  product: shop
status:
  approvals:
  - 2.0.0/confirm
  conditions:
  - lastTransitionTime: "2026-12-25T20:44:07Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: Waiting
    status: "False"
    type: Ready
  - lastTransitionTime: "2026-12-25T20:44:07Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: Waiting
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T20:44:06Z"
    message: ""
    observedGeneration: 1
    reason: Waiting
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2026-12-25T20:44:06Z"
    time: "2026-12-25T20:44:06Z"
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
    - hopwise.shop.c169c00ed8c002e31ffdf16d.0
    journal:
    - hopwise.shop.3b8fdb7d62bc75368fcd12a1.0
    target:
    - hopwise.shop.d26ccf3faeaa20ec3a2c7f4b.0
  since: "2026-12-25T20:44:08Z"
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
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: legacy
  namespace: mid-hop
  uid: 7929e247-355f-4dc7-870b-a5f06595802b
---
apiVersion: v1
data:
  schema: 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:08Z"
  name: settings
  namespace: mid-hop
  uid: b1476785-1818-4f8c-92da-a5bb8421a33d
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: login
  namespace: mid-hop
  uid: 9890d294-54e6-46a6-89b8-0a195f51ca38
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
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
    time: "2026-12-25T20:44:06Z"
  name: web
  namespace: mid-hop
  uid: a2e67a81-8052-41c1-8609-6fa2d94a3327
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

apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:26:57Z"
  labels:
    kubernetes.io/metadata.name: at-rest-state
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
    time: "2027-01-02T05:26:57Z"
  name: at-rest-state
  uid: ec3091ee-604a-4295-8699-cfaf77b73cc4
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:26:57Z"
  labels:
    kubernetes.io/metadata.name: at-rest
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
    time: "2027-01-02T05:26:57Z"
  name: at-rest
  uid: bbbcec55-ffe6-4e66-887a-1da18eed2335
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5TSXWpbMRCG4b3MbY9AI2l+dLZSejGSZmqDCSE+aSkhey82tPiihGYBgnn0fm/gT8fL2a+wf32Dk11PsMMcHYWps/VW6uTeg6VSgw2uhx0OO9jz8+XsCzZ4PS/YwWtrOt3SmqunptrTYGnJqih2NOVQuD//7rDjBnH2y7rCDrbK7E0006BmIyubUyjDBj/s8nq7DGous1ZW1qg+KHq1atYDNvj5cj4Of4IdpauyMMoGJ7fLcfoF+/Hy6u/b2x+YUg0O4j5jKMtoefDkELhfdvwLNkhntEFJPHNquY2kSiVhWR37qlYQ4YHD7tqIOpk3nAM9Zw7RCQ+cZZkjnLtQLJoa2E1x3Mif4oyic2JUMW7TrYaWuoqUjzgFKahKwiU1NfSSrFdKVLHkZW2VobA91EHmLkYag3oMrRKC0+2RM3u27EUXYuZc2wyvleaN/CkOIXpW8i6DxZkIbeZG+QNOlTLRSkmuUVLTXtNYJadMXcYUV1sO97i32ZWHTiHK4katSM9DKK9SxkD+gqS0bl/4d30anSpxKYp1cXDkaZL9P3N9e/8dAAD//1TUhyVkAwAA
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"kvpoqunqdazk","saved":"2027-01-02T05:26:57.766498231Z","record":{"format":3,"installed":["hopwise.shop.6f8c0c3de32de34255c550d7.jiqhzo-0"],"inventory":["hopwise.shop.33c97ca18991c2b704d43241.btoyw5-0"]}}'
  creationTimestamp: "2027-01-02T05:26:57Z"
  labels:
    hopwise.dev/blob: 33c97ca18991c2b704d43241-btoyw5
    hopwise.dev/format: "3"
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
        f:annotations:
          .: {}
          f:hopwise.dev/record-contents: {}
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2027-01-02T05:26:57Z"
  name: hopwise.shop.33c97ca18991c2b704d43241.btoyw5-0
  namespace: at-rest-state
  uid: 203033e1-e5c9-4b25-83ac-a9ef6aca5af1
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVQWv0NhD9K2XObmLZlmQJvkNpL4X2VOil5CCNRrtObUtY2oSw+L8XObv5ki+7dPtBDQuLLWnevPfm6QgJQyTQR3iiJQ1hBg3srr6roYLZTAQa0j5EqCAuwR0wg4a0DxFeP6dosKwx+ceFUoYKcDykTEs58bQ/lw/rWgGGKYaZ5pxA/3U8f06U8zDvElSQh4nCIYNu669PBcE+Ep42Da6c/PcwO9Dwc5j9sPvdXEdzgvBWY63e9fnEoIIUDsvWwkIjmUTpvvR7f97x9ufuxUzjXZ7iqMu2vUl70NDz1gvPhUJveyFtV1uBwkuo4DGFGfQRTBz+pDO1W0lnsildJNzTZN4IX6tLfU2UzXnDt91c1mBd1+r4kag/CBcq6pQTPmtW3oKGMeyGucD4aoUN73dQJKA6U2SbHpH5VhrRIZnW903rGtncRNEhFSsBNvsn/OnLlwLupP1bSxcIem3kKjsPFSxkXHHh7arDQwXDHA85gQbfOiu95b0zjSGGrGtqT85BBRNNAfQRFsIhFlbrhshL0aGgWvmaO25byz0W7xFtIM7+eNiUO6tBO4Mv/+dUnCrcPBNbLty/7trG4f0koFVMCq6EUV3TolDKC9ny7laZQcNhzsP4Q7Olz83D8Arne8T+1M4HiZ1lEp1CzzqSErFGyTrGyuxP30rMHFHDjUfGlSTRo5CNVXVXUu8t557J/hcxd0s4RNBgYizReHL9LxTH8DLR/K/DXMrdrOwz2fLbRP2UcZwxqntOSlohSXDODNYdLzfE46WMK4jvt+C4BPrCuBaoV4a1ghQJS1guFMcBTQLNKkg0Euaw3TKTybj/zVgaU1lnYmGtHFmunExTHE3eLrj3lccr68/VMMzZDDMtZT6PMExmVxz6TFZvtjnhBV1ewfqwlud6rnzi94PVOlcba1vkzCnBOHpUtRLoL6WJ8lIg1X3b+tYL2XmkpulUseWFNPmQWYKsqpEc9sLUfe+dZ7UQxZRpux5+Pacbc71HgWSZVx2KthFOON71sP4TAAD//xFQ3e4vCAAA
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"kvpoqunqdazk","saved":"2027-01-02T05:26:57.666590421Z","record":{"format":3,"target":["hopwise.shop.6f8c0c3de32de34255c550d7.jiqhzo-0"],"inventory":["hopwise.shop.e801d7bf2f98c72da49c75c0.aevmht-0"],"journal":["hopwise.shop.086d8bfd79bec0b9b7693d42.qaqkg3-0"]}}'
  creationTimestamp: "2027-01-02T05:26:57Z"
  labels:
    hopwise.dev/blob: 6f8c0c3de32de34255c550d7-jiqhzo
    hopwise.dev/format: "3"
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
        f:annotations:
          .: {}
          f:hopwise.dev/record-contents: {}
        f:labels:
          .: {}
          f:hopwise.dev/blob: {}
          f:hopwise.dev/format: {}
          f:hopwise.dev/record: {}
      f:type: {}
    manager: hopwise
    operation: Update
    time: "2027-01-02T05:26:57Z"
  name: hopwise.shop.6f8c0c3de32de34255c550d7.jiqhzo-0
  namespace: at-rest-state
  uid: 6fd5620d-f59d-4750-8131-2f95968a6384
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  annotations:
    hopwise.dev/record-id: kvpoqunqdazk
  creationTimestamp: "2027-01-02T05:26:57Z"
  generation: 1
  managedFields:
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:metadata:
        f:annotations:
          f:hopwise.dev/record-id: {}
      f:spec:
        f:product: {}
    manager: hopwise
    operation: Apply
    time: "2027-01-02T05:26:57Z"
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:status:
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
        f:observedGeneration: {}
        f:phase: {}
        f:record:
          .: {}
          f:format: {}
          f:installed: {}
          f:inventory: {}
        f:since: {}
        f:target: {}
        f:version: {}
    manager: hopwise
    operation: Update
    subresource: status
    time: "2027-01-02T05:26:57Z"
  name: shop
  namespace: at-rest-state
  uid: 6afd3d55-b024-4d24-8a8d-7ba291c33960
spec:
  product: shop
status:
  conditions:
  - lastTransitionTime: "2027-01-02T05:26:57Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T05:26:57Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T05:26:57Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2027-01-02T05:26:57Z"
    time: "2027-01-02T05:26:57Z"
    to: 1.0.0
  observedGeneration: 1
  phase: Ready
  record:
    format: 3
    installed:
    - hopwise.shop.6f8c0c3de32de34255c550d7.jiqhzo-0
    inventory:
    - hopwise.shop.33c97ca18991c2b704d43241.btoyw5-0
  since: "2027-01-02T05:26:57Z"
  target: 1.0.0
  version: 1.0.0
---
apiVersion: v1
data:
  use: until 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2027-01-02T05:26:57Z"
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
    time: "2027-01-02T05:26:57Z"
  name: legacy
  namespace: at-rest
  uid: e3448cea-dcd9-4889-b674-a378191a86f8
---
apiVersion: v1
data:
  schema: 1.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2027-01-02T05:26:57Z"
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
    time: "2027-01-02T05:26:57Z"
  name: settings
  namespace: at-rest
  uid: b58cf4b5-7e06-404b-8852-12d919d3a211
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2027-01-02T05:26:57Z"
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
    time: "2027-01-02T05:26:57Z"
  name: login
  namespace: at-rest
  uid: b215f537-1d73-41e2-a935-53120da4d2b8
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2027-01-02T05:26:57Z"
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
    time: "2027-01-02T05:26:57Z"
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
    time: "2027-01-02T05:26:57Z"
  name: web
  namespace: at-rest
  uid: 372c1a22-e8f2-4893-bd20-0597bc7e8ade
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

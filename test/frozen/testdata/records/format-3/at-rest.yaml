apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:52:38Z"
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
    time: "2027-01-02T05:52:38Z"
  name: at-rest-state
  uid: 0e096b47-44b8-494b-82c1-e87fa5d9ef1f
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: at-rest
  uid: 2e1cca88-95ac-48e7-85ff-aac97bfb3dcf
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5TSXWpcSQwF4L3odbpA9aOfulsZ5kGlK003NMa4rxOC8d5DGxL6IQnxAgTn0zlvEE/HyyVusP37Bme7nWEDX7MK02Sbo3XnOZOl04AT3A47Ajaw5+frJXY4wetlhw2WCErtXiLdykDVYuyjmLM4RuXmCh/n/wds9QR5iet+gw1sbz6HKNKiYQuVLSiV4QRf7Pp6TwYdm/fOypo9FuXs1s1mwgm+vlyOI55gqzJVeVaaJziHXY/zN9iOl9d4P739gCn15CSenktZ1sDFzinwkez4FYxDuuLEYhWxDOZedHiUVXejkNqndnjgcIQOokkWo/qqgcgp6vDA2Q05M3gK5U6uWadpXXfypzirqXvNLsbDw3pq63uT9geOK9Fg1kItehltYlnNo5hmHz6W7h3hgWOVeYqR5qKZS7ukVA975PhEw2i614qMfXhG7+R38qc4VGugUkxZLMFE1RwH3fP8bnZKTRbuo1RMKYO8lTVWlh5YW6WJVgM+yr3Prj3AUpQljEaTiUsI99bWqvxPJaX9/sKf69Oc1Ilb09p3Tk50E4y/rOu/9+8BAAD//6mgawZkAwAA
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"nm76hkiafot6","saved":"2027-01-02T05:52:39.421746391Z","record":{"format":3,"installed":["hopwise.shop.6f8c0c3de32de34255c550d7.przp5j-0"],"inventory":["hopwise.shop.08ef630d7e829ee82e370773.pa2dbr-0"]}}'
  creationTimestamp: "2027-01-02T05:52:39Z"
  labels:
    hopwise.dev/blob: 08ef630d7e829ee82e370773-pa2dbr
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
    time: "2027-01-02T05:52:39Z"
  name: hopwise.shop.08ef630d7e829ee82e370773.pa2dbr-0
  namespace: at-rest-state
  uid: 0d3b3f0a-8754-463a-a536-393db0ac67ce
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVQWv0NhD9K2XObmLZlmQJvkNpL4X2VOil5CCNRrtObUtY2oSw+L8XObv5ki+7dPtBDQuLLWnevPfm6QgJQyTQR3iiJQ1hBg3srr6roYLZTAQa0j5EqCAuwR0wg4a0DxFeP6dosKwx+ceFUoYKcDykTEs58bQ/lw/rWgGGKYaZ5pxA/3U8f06U8zDvElSQh4nCIYNu669PBcE+Ep42Da6c/PcwO9Dwc5j9sPvdXEdzgvBWY63e9fnEoIIUDsvWwkIjmUTpvvR7f97x9ufuxUzjXZ7iqMu2vUl70NDz1gvPhUJveyFtV1uBwkuo4DGFGfQRTBz+pDO1W0lnsildJNzTZN4IX6tLfU2UzXnDt91c1mBd1+r4kag/CBcq6pQTPmtW3oKGMeyGucD4aoUN73dQJKA6U2SbHpH5VhrRIZnW903rGtncRNEhFSsBNvsn/OnLlwLupP1bSxcIem3kKjsPFSxkXHHh7arDQwXDHA85gQbfOiu95b0zjSGGrGtqT85BBRNNAfQRFsIhFlbrhshL0aGgWvmaO25byz0W7xFtIM7+eNiUO6tBO4Mv/+dUnCrcPBNbLty/7trG4f0koFVMCq6EUV3TolDKC9ny7laZQcNhzsP4Q7Olz83D8Arne8T+1M4HiZ1lEp1CzzqSErFGyTrGyuxP30rMHFHDjUfGlSTRo5CNVXVXUu8t557J/hcxd0s4RNBgYizReHL9LxTH8DLR/K/DXMrdrOwz2fLbRP2UcZwxqntOSlohSXDODNYdLzfE46WMK4jvt+C4BPrCuBaoV4a1ghQJS1guFMcBTQLNKkg0Euaw3TKTybj/zVgaU1lnYmGtHFmunExTHE3eLrj3lccr68/VMMzZDDMtZT6PMExmVxz6TFZvtjnhBV1ewfqwlud6rnzi94PVOlcba1vkzCnBOHpUtRLoL6WJ8lIg1X3b+tYL2XmkpulUseWFNPmQWYKsqpEc9sLUfe+dZ7UQxZRpux5+Pacbc71HgWSZVx2KthFOON71sP4TAAD//xFQ3e4vCAAA
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"nm76hkiafot6","saved":"2027-01-02T05:52:39.283120969Z","record":{"format":3,"target":["hopwise.shop.6f8c0c3de32de34255c550d7.przp5j-0"],"inventory":["hopwise.shop.e801d7bf2f98c72da49c75c0.a5wm3v-0"],"journal":["hopwise.shop.90c72632f937e199fe41575f.qwpolk-0"]}}'
  creationTimestamp: "2027-01-02T05:52:39Z"
  labels:
    hopwise.dev/blob: 6f8c0c3de32de34255c550d7-przp5j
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
    time: "2027-01-02T05:52:39Z"
  name: hopwise.shop.6f8c0c3de32de34255c550d7.przp5j-0
  namespace: at-rest-state
  uid: da8214ba-8f50-4783-bd02-c3022f66f7d3
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  annotations:
    hopwise.dev/record-id: nm76hkiafot6
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: shop
  namespace: at-rest-state
  uid: 114afd9a-b350-42c4-b2de-8c844c8a8828
spec:
  product: shop
status:
  conditions:
  - lastTransitionTime: "2027-01-02T05:52:39Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2027-01-02T05:52:39Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T05:52:39Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2027-01-02T05:52:39Z"
    time: "2027-01-02T05:52:39Z"
    to: 1.0.0
  observedGeneration: 1
  phase: Ready
  record:
    format: 3
    installed:
    - hopwise.shop.6f8c0c3de32de34255c550d7.przp5j-0
    inventory:
    - hopwise.shop.08ef630d7e829ee82e370773.pa2dbr-0
  since: "2027-01-02T05:52:39Z"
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
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: legacy
  namespace: at-rest
  uid: b770713c-efca-4088-a6c4-ac67c0e162c8
---
apiVersion: v1
data:
  schema: 1.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: settings
  namespace: at-rest
  uid: 6e738090-a100-4663-84ce-b1da5e713983
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: login
  namespace: at-rest
  uid: c8554668-52e3-4290-b2ce-a8f34c4b8d30
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: web
  namespace: at-rest
  uid: 8527b0d4-10f7-45c2-b4bf-3e0121590a1e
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

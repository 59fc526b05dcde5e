apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
  name: at-rest-state
  uid: 61b4b2bf-c949-4331-81f7-393e0e2168dc
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
  name: at-rest
  uid: 2e7a559f-49c7-4992-a145-175b04529e43
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVTW/jNhD9K8Wc1YTUBykS2EPRHttTgV6KHMjh0FYqiYRIJwgM/feCip1NNjbqLrACDBgkh/PmvZnHIyQMkUAf4YmWNIQZNPA7dseggtlMBBrSPkSoIC7BHTCDhrQPEV63UzRYzpj880IpQwU4HlKmpdx4is9lY10rwDDFMNOcE+i/j+ftRDkP8y5BBXmYKBwy6IZ9/SoI9pHwFDS4cvM/w+xAw69h9sPuD3MdzQnCW461elfnE4cKUjgsWwkLjWQSpftS7/054u3P3YuZxrs8xVGXsL1Je9DQd40XvhMKve2FtC2zAoWXUMFjCjPoI5g4/EVnareUzmRTqki4p8m8Eb5Wl+qaKJtzwLfVXNZgXdfq+JGoPwkXKuqUGz5rVlZBwxh2w1xgfG2FDe93UCSgOlNk6x6R+0Ya0SKZxvd142pZ30TRIZVWAqz3T/jLly8F3En7t5IuEPRayFV2HipYyLjShberDg8VDHM85AQafOOs9LbrnakNceRtzTw5BxVMNAXQR1gIh1hYZTWRl6JFQUx51rnONrbzWHqPaANx7o+HTbmzGrQz+PIjp+KU4eaZ2Hzh/jVqG4f3k4BWcSk6JYxq6waFUl7IpmtvlRk0HOY8jD/Vm/vcPAyvcL5H7E/lfJDYWS7RKfS8JSkRGUrecl5mf/pWYu6I6s545J2SJHoUsraKtcX13nzumez/EXO3hEMEDSbGYo2nrv+N4hheJpr/c5hLupuVfSZbfpuonzyu45xY35GSVkgSXccNsrYrL8TjJY8riO8347gE+sK4FqhXhrWCFAmLWS4UxwFNAs0rSDQS5rC9MpPJuP/dWBpTOWdiYa1cWZ6cTFMcTd4euPeZxyvnz9kwzNkMMy1lPo8wTGZXOvSZrN7a5oQXdFmC9WEt33Vf+cTvh1ZrHTPWNthxpwTv0KNiSqC/5CbKS4HE+qbxjRey9Uh13arSlhfc5INnCbKKITnshWF9753nTAgL678BAAD//9UtOXEFCAAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:05Z"
  labels:
    hopwise.dev/blob: 6ed89d7d4c4f97853a34f941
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
    time: "2026-12-25T20:44:05Z"
  name: hopwise.shop.6ed89d7d4c4f97853a34f941.0
  namespace: at-rest-state
  uid: b4f3ef2a-01f5-4492-ae39-ee7527d3504e
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/0zQTYrUMRBA8bvU1g6kkvpKX0VcVCVVzoC48D+uhr67iNj0CX6P9wn58+PXe15w//oJb369wR12LFThJb5ozC1rlehkghv8fj9wB7HsM10bHdVGdawZpzTKMFdyliS4wfXh3xPueIN6zx/ngjv4GXuRWudg8ugmnlwm8Lg9eeNZUixrV5hoUA/ZUgr/+YXJ7KNamFKjHdI8JRpnVATStoXwgkqmEfNiT8IdmL1LqW143J5oDNsba6oL7fRZNuYZOp6oTlSaJo0Ds1FgtLXVW3BFxPJN2+AFdRRZ6mwVvCpsainu9FeUEbMb59IQTWFG3524P1FcOjKmNdrUGx3rLaJOG7HVDXVE/i28/o0eL3ypiaYzDV09lPsZIwLlC7LxGfD49vgTAAD//47Pufz8AQAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T20:44:05Z"
  labels:
    hopwise.dev/blob: b3c7c2fcd868f70fcb20d2b5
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
    time: "2026-12-25T20:44:05Z"
  name: hopwise.shop.b3c7c2fcd868f70fcb20d2b5.0
  namespace: at-rest-state
  uid: fefba79f-cc59-4e32-952f-9853eda8c082
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  creationTimestamp: "2026-12-25T20:44:05Z"
  generation: 1
  managedFields:
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:product: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:06Z"
  name: shop
  namespace: at-rest-state
  uid: 7682cd2d-eef3-4410-b526-3f07f8f87b9c
spec:
  product: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T20:44:06Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-25T20:44:06Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T20:44:05Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2026-12-25T20:44:05Z"
    time: "2026-12-25T20:44:06Z"
    to: 1.0.0
  observedGeneration: 1
  phase: Ready
  record:
    format: 1
    installed:
    - hopwise.shop.6ed89d7d4c4f97853a34f941.0
    inventory:
    - hopwise.shop.b3c7c2fcd868f70fcb20d2b5.0
  since: "2026-12-25T20:44:06Z"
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
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
  name: legacy
  namespace: at-rest
  uid: 68e03ea7-4d77-4fd8-85e6-4eb8a74a56e4
---
apiVersion: v1
data:
  schema: 1.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
  name: settings
  namespace: at-rest
  uid: 91e55a2f-b874-4cb6-ae6b-5ebfbb14c891
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
  name: login
  namespace: at-rest
  uid: 73174386-5b1e-4b1b-9c7a-b5fbbb9ac4c8
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T20:44:05Z"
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
    time: "2026-12-25T20:44:05Z"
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
  namespace: at-rest
  uid: 1972eb38-4c40-4d80-bbfd-2bc7a8172be2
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

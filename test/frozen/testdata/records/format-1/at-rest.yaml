apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: at-rest-state
  uid: 9fef4c27-4671-4532-a8d0-59ffd774c027
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: at-rest
  uid: 8c9b073c-3711-4014-ada2-bc58b4df9118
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
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: hopwise.shop.6ed89d7d4c4f97853a34f941.0
  namespace: at-rest-state
  uid: 58bfcfab-764b-460b-9d70-be4d95441db8
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/0zQTY6TMQwA0Lt4SyPFiX97FcTCSWymEmJBh9Wod2fFp57gSe8L8vfnn0c+4f79Cz7i+QF32MtRhV3Cacwt7iU6meAGfx8H7qB4ApdKO2dKI1Rq1o2aKgetqepWcIPnZ/xMuOMN6pG/zhPuEGdsJ7XOiylWN4nkMoHX7eKNZ0mx+K5loov6ki2l8J9HH0a9SxOd2ijC2tonm+LK8qraLvCGSqYRs3Mk4V6YvUupbXjdLnQN2xtragjtjFk25hk6LvQMRcLixujZKOZszrRbSij35XZwwhsaKOIabLXYa9nUUtwZ7ygjZjdO1yWawoyxO3G/UJEsI/Em6tJIjjafg5sgGY4Zss3hih5vfKmJZjAN9b6U+xljLZRvyMZnwOvH618AAAD//2l9BZT8AQAA
immutable: true
kind: Secret
metadata:
  creationTimestamp: "2026-12-25T16:48:19Z"
  labels:
    hopwise.dev/blob: 7f785faba4da112b125cf3eb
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
    time: "2026-12-25T16:48:19Z"
  name: hopwise.shop.7f785faba4da112b125cf3eb.0
  namespace: at-rest-state
  uid: 63c42326-b66a-4f56-839c-d7b08c3435bc
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  creationTimestamp: "2026-12-25T16:48:19Z"
  generation: 1
  managedFields:
  - apiVersion: hopwise.dev/v1
    fieldsType: FieldsV1
    fieldsV1:
      f:spec:
        f:product: {}
    manager: hopwise
    operation: Apply
    time: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:20Z"
  name: shop
  namespace: at-rest-state
  uid: 3cfe17bc-f25c-4352-88e3-a84bc32e7861
spec:
  product: shop
status:
  conditions:
  - lastTransitionTime: "2026-12-25T16:48:20Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "True"
    type: Ready
  - lastTransitionTime: "2026-12-25T16:48:20Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Reconciling
  - lastTransitionTime: "2026-12-25T16:48:19Z"
    message: ""
    observedGeneration: 1
    reason: Ready
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2026-12-25T16:48:19Z"
    time: "2026-12-25T16:48:20Z"
    to: 1.0.0
  observedGeneration: 1
  phase: Ready
  record:
    format: 1
    installed:
    - hopwise.shop.6ed89d7d4c4f97853a34f941.0
    inventory:
    - hopwise.shop.7f785faba4da112b125cf3eb.0
  since: "2026-12-25T16:48:20Z"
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
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: legacy
  namespace: at-rest
  uid: 71da1b76-dd36-4174-8084-775a4b37798f
---
apiVersion: v1
data:
  schema: 1.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: settings
  namespace: at-rest
  uid: 19284006-6737-4aa8-bcde-71bef9fffc96
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
  name: login
  namespace: at-rest
  uid: d27141f5-519e-4a33-954c-e6a750b98d13
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: at-rest-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:19Z"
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
    time: "2026-12-25T16:48:20Z"
  name: web
  namespace: at-rest
  uid: 66ef8469-6796-46d7-9325-6148123a6c89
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

apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:52:39Z"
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
    time: "2027-01-02T05:52:39Z"
  name: mid-hop-state
  uid: 3a8d0c2f-2d76-4c5b-ae88-82bac940ddc7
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
    time: "2027-01-02T05:52:39Z"
  name: mid-hop
  uid: be5f2502-4ce3-46c4-8b71-ca8e29222c55
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/7RVTYvkNhP+Ky919jtjybL8AXsIySWQnAK5hDmUpFK3J7ZlLHmGofF/D+X+2JmdbrazEENDY0uqeur50AGiDRNBe4AXmmMXRmhBPOQPOWQw4kDQQtyHCTKY5uAWm6CFuA8THD/HCS2vGTr3/+Nb2y8x0cwnnvYnignWNQMbhimMNKYI7V+H8+dIKXXjLkIGqRsoLAnaIv/6ZBDMM9nTps7xyX93o4MWfg6j73a/4+1uTi1caqzZO5wvAjKIYZk3CDP1hJHiI+N9PO+4/Hl4w6F/SMPUt7xtj3EPLWhvEJ2gStekrdVeNAKVLSCD5xhGaA+AU/cnnUe7lXSYkFFEu6cBLwNfs2u4Bkp43vAtmuscrOuaHT4O6g+yM6Ub64+nQAt92HUjt/FVClu/PzAiDdl5RAVJocl5ko22ShtTlLnCqrxrREtkKYGV+xf705cv3NyJ+wukKwM6Ajni+lah67o+ZTATOlbh/azDUwbdOC2sQzCUV86bsrC5cJqwqZVAVzHqgYbA5M5kOzYWyEoXXutK1VpKWRdSi6KqbcXaI9qaOOvjaWPuxHJPO7Rv/6UrThXu9sSWC4/HXZsd3juhUopKJURulLc55Ui5dE3DMJ+/64Qlsv6WMXX9/+SWPneb4djOj5D9Cc5HikWNyjZaoqSqKYQnlJVtELLPFGOJupLSyapqVCEVainIOsOpd8m5VzL/hszdHJYJWsBp4mg8qf4XmvrwNtD4XTNzubuZfSXDv43UTxmnvKLCeFmWwiufV03hFErkG+Iqs9zx4xYc15q+Yldu9YZZM4gT2aOfpr6zGKEVGUTqyaaw3TIDJrv/DQ31kdfhxFPjI/nKSTRMPSbiL+8r9zfWn6vZMCbsRprZnwfoBtyxQl/JtJtsTv1Cy69gfVr5uZ0rn+b7QWo1SadJY1F6UsrWQtSmVOp6muSlkFYaYxCVMCK3xtRYs7SupMn7zMqVE7X1os5VI1Tpa+EbSzlfVXG7Hn49p5twtbfakhG+UVYXUjvtSlXD+k8AAAD//3uLWwIvCAAA
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"orvb5dvc6dur","saved":"2027-01-02T05:52:39.786420717Z","record":{"format":3,"target":["hopwise.shop.013a484949c6f018b83bce6d.aepayf-0"],"inventory":["hopwise.shop.e801d7bf2f98c72da49c75c0.y4n6no-0"],"journal":["hopwise.shop.78cc493f41586cb6e584c695.l4u7aw-0"]}}'
  creationTimestamp: "2027-01-02T05:52:39Z"
  labels:
    hopwise.dev/blob: 013a484949c6f018b83bce6d-aepayf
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
  name: hopwise.shop.013a484949c6f018b83bce6d.aepayf-0
  namespace: mid-hop-state
  uid: a46489f9-57f7-44a2-9f12-903a11cdfad5
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4SSz27UMBCHX2U1J5CS1P8TW+IFOHHgVOjBTibZaDdxZHuLqlXeHTmbFgSUPXqk8cx83+8KR7+AucLYgYFaNkQo4hrbUCjgNM65elmGYDuEAvrgJzBAK1IRKCB5MMD2R0Ab/QwGeC4ckj1hPOyt8ZA7D98vhHD8tHUcPgQ8o40YH+LRLw9b18Neq17sdDb0IxQQkw0J8xqMsLoktCTsK5FGMiNIRSRXRErGH6GAJfghYIxgvl3hhC/5rP0E26bRz1DAbCcEA62f+zFMsP5/AK2YpJJRIR9hLa53Pp3GIdiE9z4lFSU117UkNG/d+RnBpHDBAo42HsGAckTrXtXMMd0yzVzL0KEWG/ITZshCUdX3ss8lGwZMcbt6CP6ygAFnU3uEN4Ofvdtvj4ttM4Bp7Mps/o3Ivnz528fPGGKmZuA5p+GyRURjzXVjWdmxTpVCaFU6tLbUSiOjDllda1if/qbV+mnxM87p18yIKY3zEO8RoxXjDWVE3Dz/g5jkhLXMNYpLzqTDWgjmUGcXf1obJzvg3ZGkIkoR1tCGvSOJYsMbK7RoOefUSSKcor1oYX0qYAwBN3zufKN9S0YBwc6vsgNu2Y6v7/OYEoZN457aL77bYb2r7eiXH2PEcrmcz2VX96prbO0oy763BfwMBp4prE/r+jMAAP//mTGET+0DAAA=
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"orvb5dvc6dur","saved":"2027-01-02T05:52:41.252648881Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.aepayf-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.7pyhrr-0"],"inventory":["hopwise.shop.8cde1d932c13b7fa17b5daf8.zbf7sj-0"],"journal":["hopwise.shop.03e8fa20cc566c9e54c298f0.ihn55w-0"]}}'
  creationTimestamp: "2027-01-02T05:52:41Z"
  labels:
    hopwise.dev/blob: 03e8fa20cc566c9e54c298f0-ihn55w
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
    time: "2027-01-02T05:52:41Z"
  name: hopwise.shop.03e8fa20cc566c9e54c298f0.ihn55w-0
  namespace: mid-hop-state
  uid: bc09da13-0eee-4fcf-85a3-6e7b3721f647
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4zSUWpcPQwF4L3o9b8GW5Zs627lpw+SJXcGhhAyNy0lZO9lUprmIR26AMH5dM4LxMPxdI4r7P+/wEmvJ9ihEwVTKdlozRxZI6OLdNjgeugRsIM+Pl7O4bDB89lhBzQjnKOkNnNLJFbTQJpptkY2M1cvBG/nXwP2ssE6x8WvsIM6TqE+MhuTWh5Ng9dosME3vTzfkoF4HSW0YKljdCncMlJngw2+P52PIx5gL13GaFJYNjiFXo7TD9iPp+d43V5+wwIlj1ptWl/iGdnEFirCW7LjM1jJ0hazpFKdE41eky33RKPybDYxN4IPnBYxiFlYg8q0Ejm31ceED5ylqsLiszjnha7RxanoZ5xW/s6pgaWFr0Bpk5pZ5Uza+Q5HMVvttJKjjkQZKYn6SpQduVHt0m5f/dNOaU268ljGsmzUvnqZcYv63k5tXPqI4TjM0KbYLBVVPuPca4cWRbWFzGXRyl2qk6Lmexx39RGexsgtka6ZtAcmQcY1+wwV/XV+mx1+6Gn10XooE3bJ1jk7ollp/xUe7LdFvPs69rA5pawe7qM4T3Om8W++L68/AwAA//8MmtGHZAMAAA==
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"orvb5dvc6dur","saved":"2027-01-02T05:52:41.252648881Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.aepayf-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.7pyhrr-0"],"inventory":["hopwise.shop.8cde1d932c13b7fa17b5daf8.zbf7sj-0"],"journal":["hopwise.shop.03e8fa20cc566c9e54c298f0.ihn55w-0"]}}'
  creationTimestamp: "2027-01-02T05:52:41Z"
  labels:
    hopwise.dev/blob: 8cde1d932c13b7fa17b5daf8-zbf7sj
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
    time: "2027-01-02T05:52:41Z"
  name: hopwise.shop.8cde1d932c13b7fa17b5daf8.zbf7sj-0
  namespace: mid-hop-state
  uid: 19b65970-c71f-4699-86ea-f8c2e1b7a8c5
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5xUX2vjRhD/KmKedclKK8nWwj0cLYWWthQO+lLnYf/MWspJWrG7dghG372MLDm5xKbpLQSCtbMzvz/zO0HQbkQQJziiD60bQEB+x+4YpDDIHkFAaNwIKYzemYOOICA0boTz5zBKTXf61nw6/6q7Q4jo6cWlPmKIME0paNePbsAhBhD/nNbPAWNsh32AFGLboztEEJy9nBScekS9FLWGXv7WDgYE/OQG2+7/kLenWUa49JjSVziPGaQQ3MHPEDx2KAOGe8J7v1Zc/rl7ln13F/uxE1TWyNCAAMxrtuVcabWxtWF5qWplc5lDCo/BDSBOIMf2b1ypnVsaGSWhCLrBXl4In9JruHqMci14i+a6BtM0pafvifqK2mO8cf/8Cgjo3L4daIwXK8zz/gBFFaQrRRzzrEJjMa8rXVRK8ZIVclN+iKJDICuBzpuj/vL5Mw23aH+BdIWgM5AzrrcOnabpIQWP0pALP646PKTQDuOBfAiW1SZjmm04r3mGtsg51oaT7D32jsT1qFtaLLCWbXWNRYmVyXRl2JbVdcbJRAFxHmL1x8Os3KLyE6r/sxJ77w4jCJDjSKu0sPQzjp177nH4T/Gp3Ye34wkV/V3fCavqXNq8NtpYZaXVSrG8NmSJx2s7QRPfz0a7NvQVeWnUG+KmEEbUZ/7HrtUygMhSCNihjm5OpV5G3fwuFXaB7smRWKMnKaIi9mMn4xyIrzt3N+6v3bQbomwH9KTnCdpe7mmjnlCJN2k6d3qY6Nz24Tt+v3Of3PK8qHVdazSFrZjmWalLu4H0vfu2estMVhd8w3PGqlJZvilZgZR87933kILUsXXDGcbixL7de+IkBYXWeQK2xiMtsVMg1juzI4DyZ6nVFNG+f11LDKTEu3dH2VGMN6i/JbHBxHmDPtwBDfLo1CzQ0v38Mvm7XdZFJIqkvD9mu4GcI5LfnNoNq2wiOdEMIlkemHYDqSV2Q5LE2H1F7QYTvtiI/pd2aEODRiRs/rqYYL6aJJcqOh5DlD7+5bpWP4vkTzyipxo6LyZYKul8ejNGmszmEMluRXZ2yA6m3Ry+l5BRGZPFtmC65KWtLeeVrIuC8Vk6yvNf1zjKzNbqSqPKbF3oiueVqUxZbGH6NwAA///y2UhV4AcAAA==
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"orvb5dvc6dur","saved":"2027-01-02T05:52:40.054277585Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.aepayf-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.7pyhrr-0"],"inventory":["hopwise.shop.e3a9ab6d64e402537d121e58.znsyhh-0"],"journal":["hopwise.shop.ab51cef57cace6789ce0f152.4dgakk-0"]}}'
  creationTimestamp: "2027-01-02T05:52:40Z"
  labels:
    hopwise.dev/blob: a23709b00b9bde0a66b7951e-7pyhrr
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
    time: "2027-01-02T05:52:40Z"
  name: hopwise.shop.a23709b00b9bde0a66b7951e.7pyhrr-0
  namespace: mid-hop-state
  uid: 0d19cc71-dd53-4b0f-816b-ffac52907f47
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  annotations:
    hopwise.dev/record-id: orvb5dvc6dur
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
        f:inHop: {}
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
        f:remedies: {}
        f:since: {}
        f:steps: {}
        f:target: {}
        f:version: {}
        f:waitingFor: {}
    manager: hopwise
    operation: Update
    subresource: status
    time: "2027-01-02T05:52:41Z"
  name: shop
  namespace: mid-hop-state
  uid: 04729e04-c43a-4fc5-9aff-62c4354a6f9d
spec:
  product: shop
status:
  approvals:
  - 2.0.0/confirm
  conditions:
  - lastTransitionTime: "2027-01-02T05:52:40Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: AwaitingApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T05:52:40Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: AwaitingApproval
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T05:52:39Z"
    message: ""
    observedGeneration: 1
    reason: AwaitingApproval
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2027-01-02T05:52:39Z"
    time: "2027-01-02T05:52:39Z"
    to: 1.0.0
  inHop: true
  message: |-
    hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.
    to give it: hopwise approve shop 2.0.0/confirm
  observedGeneration: 1
  path:
  - 2.0.0
  - 3.0.0
  phase: Waiting
  record:
    format: 3
    installed:
    - hopwise.shop.013a484949c6f018b83bce6d.aepayf-0
    inventory:
    - hopwise.shop.8cde1d932c13b7fa17b5daf8.zbf7sj-0
    journal:
    - hopwise.shop.03e8fa20cc566c9e54c298f0.ihn55w-0
    target:
    - hopwise.shop.a23709b00b9bde0a66b7951e.7pyhrr-0
  remedies:
  - command:
    - hopwise
    - approve
    - shop
    - 2.0.0/confirm
    purpose: to give it
  since: "2027-01-02T05:52:41Z"
  steps:
  - images
  - action migrate
  - component settings
  target: 3.0.0
  version: 1.0.0
  waitingFor: approval
---
apiVersion: v1
data:
  use: until 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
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
  namespace: mid-hop
  uid: 2bb42c81-6c06-49b3-824c-c664bc053d14
---
apiVersion: v1
data:
  schema: 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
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
    time: "2027-01-02T05:52:41Z"
  name: settings
  namespace: mid-hop
  uid: 1096f559-13d5-4873-bfdd-4835c6bc2064
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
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
  namespace: mid-hop
  uid: a20b374f-d2a8-4024-9adf-40d25643796b
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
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
  namespace: mid-hop
  uid: addad8ed-8806-4afc-a7e2-9252fc7cea9a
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

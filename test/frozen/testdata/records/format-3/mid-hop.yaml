apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
  name: mid-hop-state
  uid: 0bc8c64a-7148-4995-8807-cd5c7e5d291f
spec:
  finalizers:
  - kubernetes
status:
  phase: Active
---
apiVersion: v1
kind: Namespace
metadata:
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
  name: mid-hop
  uid: 54b4f4eb-98bb-405f-9668-82afcfa89b3d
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
    hopwise.dev/record-contents: '{"id":"wxpg2xsyzgtv","saved":"2027-01-02T05:26:58.109119651Z","record":{"format":3,"target":["hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0"],"inventory":["hopwise.shop.e801d7bf2f98c72da49c75c0.hy25zh-0"],"journal":["hopwise.shop.9fb2cca27cc5744e83832347.2k2fq6-0"]}}'
  creationTimestamp: "2027-01-02T05:26:58Z"
  labels:
    hopwise.dev/blob: 013a484949c6f018b83bce6d-tvj44s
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
    time: "2027-01-02T05:26:58Z"
  name: hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0
  namespace: mid-hop-state
  uid: 54f59673-1dd3-409d-9cb7-13d82b7ba28b
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4SSzW6kOBCAX6VVp10JiCnbGFvaF9jTHvaUmRxsuqBRNxjZ7oyiFu8+MiGZ30wfXXL9fV/d4OQXMDcYj2CglrZjPVHdo4ICzuOco9dlCPZIUEAf/JS/VaxiUEDyYAD3RyAb/QwGeA4ckj1TPOyp8ZAzD5+vjHH6Z8s4/BXoQjZSfIgnvzxsWQ97rHqx08XUf0MBMdmQKI+BDFXJ6pLh/0wabIxsKy65lAxV+wgFLMEPgWIE8+kGZ3rJa+0r2C6NfoYCZjsRGOj83I9hgvXPDXQlhULNWaMfYS1ud6pO4xBsontV20owrWqGWuWxj34mMClcqYCTjScw0Dimdd8odKg71Og6JEdabMzPlCmrxjJsa5dDNgyU4rb2EPx1AQPOpu4E7wr/9fljXj4utssEpvFYZvXvSPbhy+8KP1OIGZuB5xoKuG43YhEbxXVbauF4KXSPpe5FU6KoO60IORcW1qdfaXV+WvxMc/rWM1JK4zzEe8R0JbnmQjSi/oCY5Aw7dG3DJUfpSAmBjnR28bO1cbID3W3ZVrxpUErVbrf1G0k1tby1QouOc147yYRr6l50sD4VMIZAGz53eaX9ehkFBDu/yQ60HXd8e1/GlChsGvez/c8fd1gfajv55csYqVyul0tZO0tCKtFzbKD40d/6tK5fAwAA//9yD+917gMAAA==
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"wxpg2xsyzgtv","saved":"2027-01-02T05:26:59.54868886Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.syfdgv-0"],"inventory":["hopwise.shop.f65d49226285006cae947dae.x3lfqa-0"],"journal":["hopwise.shop.1c49d9c55cee9b31e00da3b6.pgbwkc-0"]}}'
  creationTimestamp: "2027-01-02T05:26:59Z"
  labels:
    hopwise.dev/blob: 1c49d9c55cee9b31e00da3b6-pgbwkc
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
    time: "2027-01-02T05:26:59Z"
  name: hopwise.shop.1c49d9c55cee9b31e00da3b6.pgbwkc-0
  namespace: mid-hop-state
  uid: 24f1a6d4-20b8-46d6-bb07-8c28315c01ba
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/5xUX2vjRhD/KmKedclKK8nWwj0cLYWWthQO+lLnYf/MWspJWrG7dghG372MLDm5xKbpLQSCtbMzvz/zO0HQbkQQJziiD60bQEB+x+4YpDDIHkFAaNwIKYzemYOOICA0boTz5zBKTXf61nw6/6q7Q4jo6cWlPmKIME0paNePbsAhBhD/nNbPAWNsh32AFGLboztEEJy9nBScekS9FLWGXv7WDgYE/OQG2+7/kLenWUa49JjSVziPGaQQ3MHPEDx2KAOGe8J7v1Zc/rl7ln13F/uxE1TWyNCAAMxrtuVcabWxtWF5qWplc5lDCo/BDSBOIMf2b1ypnVsaGSWhCLrBXl4In9JruHqMci14i+a6BtM0pafvifqK2mO8cf/8Cgjo3L4daIwXK8zz/gBFFaQrRRzzrEJjMa8rXVRK8ZIVclN+iKJDICuBzpuj/vL5Mw23aH+BdIWgM5AzrrcOnabpIQWP0pALP646PKTQDuOBfAiW1SZjmm04r3mGtsg51oaT7D32jsT1qFtaLLCWbXWNRYmVyXRl2JbVdcbJRAFxHmL1x8Os3KLyE6r/sxJ77w4jCJDjSKu0sPQzjp177nH4T/Gp3Ye34wkV/V3fCavqXNq8NtpYZaXVSrG8NmSJx2s7QRPfz0a7NvQVeWnUG+KmEEbUZ/7HrtUygMhSCNihjm5OpV5G3fwuFXaB7smRWKMnKaIi9mMn4xyIrzt3N+6v3bQbomwH9KTnCdpe7mmjnlCJN2k6d3qY6Nz24Tt+v3Of3PK8qHVdazSFrZjmWalLu4H0vfu2estMVhd8w3PGqlJZvilZgZR87933kILUsXXDGcbixL7de+IkBYXWeQK2xiMtsVMg1juzI4DyZ6nVFNG+f11LDKTEu3dH2VGMN6i/JbHBxHmDPtwBDfLo1CzQ0v38Mvm7XdZFJIqkvD9mu4GcI5LfnNoNq2wiOdEMIlkemHYDqSV2Q5LE2H1F7QYTvtiI/pd2aEODRiRs/rqYYL6aJJcqOh5DlD7+5bpWP4vkTzyipxo6LyZYKul8ejNGmszmEMluRXZ2yA6m3Ry+l5BRGZPFtmC65KWtLeeVrIuC8Vk6yvNf1zjKzNbqSqPKbF3oiueVqUxZbGH6NwAA///y2UhV4AcAAA==
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"wxpg2xsyzgtv","saved":"2027-01-02T05:26:58.354960811Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.syfdgv-0"],"inventory":["hopwise.shop.be994e5a2cbf82a4abd8a0fb.7manwp-0"],"journal":["hopwise.shop.8a8534ca49ed0d18aa203574.kukxp6-0"]}}'
  creationTimestamp: "2027-01-02T05:26:58Z"
  labels:
    hopwise.dev/blob: a23709b00b9bde0a66b7951e-syfdgv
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
    time: "2027-01-02T05:26:58Z"
  name: hopwise.shop.a23709b00b9bde0a66b7951e.syfdgv-0
  namespace: mid-hop-state
  uid: ffb73ac6-42b4-4a9d-bfae-7da1ef15a352
type: hopwise.dev/record
---
apiVersion: v1
data:
  data: H4sIAAAAAAAE/4zS0WpkNwzG8XfRbcdg2ZIlnVcpvZBsuRkYliVz0lLCvnuZQJe5SMo+gOD78dc75Lfz9Zp3OH5/hxe/v8ABQpRMiDVoz5rVs7ZlJnCB++lnwgH+/fvtmgsu8HZdcEBEm2E2ipv3QmtoCXUs0SirzT2VFT7O/0w48AL7mrd1hwN8tWkkWjmYPKoOT9464AJ/+e3tsQxsdcV0bNhVxZBHbSQccIG/X6/nmd/gQDHVIQP1Ai/pt/PlHzjO17f8cXn/D5bNqvYeM2Tbqo3DYjdv8LHs/AwmXgV7jMI2qBD1UYwdS21DOilbDIYnzshUYjb2JJyBWevYohOeONvdjW1NXFx3W55ii9A/5djXnJ4NR66dzcakEdG5kstjz1ed1Jn2WF4kOxYypGLoUkSUHVsTnR2eOI5jmDjrDrYd2mULznxM/VmnD0bR1NU0osW0mNib26cc/ZpDm7LHbsy4aVexvsib1/+pM2z6cpqF5m6FaLZi2EbpNCZry/BI+Ij7eLv2BNuiQ9KZmlgN4bpai8DxG7LyenzET580yZjTcEuupbh4xmLSX/P98ePfAAAA//9SWFJPZAMAAA==
immutable: true
kind: Secret
metadata:
  annotations:
    hopwise.dev/record-contents: '{"id":"wxpg2xsyzgtv","saved":"2027-01-02T05:26:59.54868886Z","record":{"format":3,"installed":["hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0"],"target":["hopwise.shop.a23709b00b9bde0a66b7951e.syfdgv-0"],"inventory":["hopwise.shop.f65d49226285006cae947dae.x3lfqa-0"],"journal":["hopwise.shop.1c49d9c55cee9b31e00da3b6.pgbwkc-0"]}}'
  creationTimestamp: "2027-01-02T05:26:59Z"
  labels:
    hopwise.dev/blob: f65d49226285006cae947dae-x3lfqa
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
    time: "2027-01-02T05:26:59Z"
  name: hopwise.shop.f65d49226285006cae947dae.x3lfqa-0
  namespace: mid-hop-state
  uid: 9893b6fb-999c-457a-bb8b-411ad7f06cdb
type: hopwise.dev/record
---
apiVersion: hopwise.dev/v1
kind: Installation
metadata:
  annotations:
    hopwise.dev/record-id: wxpg2xsyzgtv
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:59Z"
  name: shop
  namespace: mid-hop-state
  uid: 4b6fb3d0-0b62-49f7-a2a7-20dd8cd4caa6
spec:
  product: shop
status:
  approvals:
  - 2.0.0/confirm
  conditions:
  - lastTransitionTime: "2027-01-02T05:26:58Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: AwaitingApproval
    status: "False"
    type: Ready
  - lastTransitionTime: "2027-01-02T05:26:58Z"
    message: 'hop 1 of 2, to 2.0.0: action confirm: needs approval: Check the orders.'
    observedGeneration: 1
    reason: AwaitingApproval
    status: "True"
    type: Reconciling
  - lastTransitionTime: "2027-01-02T05:26:58Z"
    message: ""
    observedGeneration: 1
    reason: AwaitingApproval
    status: "False"
    type: Stalled
  history:
  - kind: install
    message: first install
    result: Done
    started: "2027-01-02T05:26:58Z"
    time: "2027-01-02T05:26:58Z"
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
    - hopwise.shop.013a484949c6f018b83bce6d.tvj44s-0
    inventory:
    - hopwise.shop.f65d49226285006cae947dae.x3lfqa-0
    journal:
    - hopwise.shop.1c49d9c55cee9b31e00da3b6.pgbwkc-0
    target:
    - hopwise.shop.a23709b00b9bde0a66b7951e.syfdgv-0
  remedies:
  - command:
    - hopwise
    - approve
    - shop
    - 2.0.0/confirm
    purpose: to give it
  since: "2027-01-02T05:26:59Z"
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
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
  name: legacy
  namespace: mid-hop
  uid: bb2cb996-a9a3-4d68-b8a1-b24e09cfc858
---
apiVersion: v1
data:
  schema: 2.0.0
kind: ConfigMap
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:59Z"
  name: settings
  namespace: mid-hop
  uid: 7a0713b6-5964-4436-95a1-026734859b65
---
apiVersion: v1
data:
  user: c2hvcA==
kind: Secret
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
  name: login
  namespace: mid-hop
  uid: 8a54f6da-7e31-4914-91a7-7785a12278c3
type: Opaque
---
apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    config.k8s.io/owning-inventory: mid-hop-state/shop
    deployment.kubernetes.io/revision: "1"
  creationTimestamp: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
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
    time: "2027-01-02T05:26:58Z"
  name: web
  namespace: mid-hop
  uid: 69cada4c-4cf2-44c2-9126-346c582ebabe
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

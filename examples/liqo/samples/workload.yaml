# Pods that are offloaded to the peers.
apiVersion: v1
kind: Namespace
metadata: {name: offloaded}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web, namespace: offloaded}
spec:
  replicas: 3
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      nodeSelector: {liqo.io/type: virtual-node}
      tolerations:
        - {key: virtual-node.liqo.io/not-allowed, operator: Exists, effect: NoExecute}
      containers:
        - {name: web, image: "nginx:1.27"}

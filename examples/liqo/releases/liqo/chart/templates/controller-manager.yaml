apiVersion: v1
kind: ServiceAccount
metadata:
  name: liqo-controller-manager
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: liqo-controller-manager
spec:
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: controller-manager}
  template:
    metadata:
      labels: {app.kubernetes.io/name: controller-manager}
    spec:
      serviceAccountName: liqo-controller-manager
      containers:
        - name: controller-manager
          image: ghcr.io/liqotech/liqo-controller-manager:{{ .Values.tag }}
          args:
            - --cluster-id={{ required "set discovery.config.clusterID" .Values.discovery.config.clusterID }}

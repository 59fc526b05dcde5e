# An application with a Gluster volume, and a cache with none.
apiVersion: v1
kind: Namespace
metadata: {name: wiki}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: wiki-pages}
spec:
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteMany]
  claimRef: {namespace: wiki, name: pages}
  csi: {driver: org.gluster.glusterfs, volumeHandle: pages}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: pages, namespace: wiki}
spec:
  storageClassName: ""
  volumeName: wiki-pages
  accessModes: [ReadWriteMany]
  resources:
    requests: {storage: 1Gi}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: wiki, namespace: wiki}
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app: wiki}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: wiki, namespace: wiki}
spec:
  replicas: 2
  selector:
    matchLabels: {app: wiki}
  template:
    metadata:
      labels: {app: wiki}
    spec:
      containers:
        - {name: wiki, image: "nginx:1.27", volumeMounts: [{name: pages, mountPath: /usr/share/nginx/html}]}
      volumes:
        - {name: pages, persistentVolumeClaim: {claimName: pages}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: cache, namespace: wiki}
spec:
  selector:
    matchLabels: {app: cache}
  template:
    metadata:
      labels: {app: cache}
    spec:
      containers:
        - {name: cache, image: "memcached:1.6"}

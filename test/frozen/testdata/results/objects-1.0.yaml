apiVersion: apps/v1
kind: Deployment
metadata:
  annotations:
    owner: shop-eu of shop in shop-eu on prod
  labels:
    app: web
    region: eu
  name: storefront
  namespace: shop-eu
spec:
  minReadySeconds: 5
  replicas: 5
  selector:
    matchLabels:
      app: web
  template:
    metadata:
      labels:
        app: web
    spec:
      containers:
      - envFrom:
        - configMapRef:
            name: pages-4mmhth5km8
        image: mirror.example.com/web:1.0.0-fips
        name: web
        ports:
        - containerPort: 80
      - image: proxy:1.10
        name: proxy
      - image: logs@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef
        name: logs
---
apiVersion: v1
data:
  title: Shop
kind: ConfigMap
metadata:
  name: pages-4mmhth5km8
  namespace: shop-eu

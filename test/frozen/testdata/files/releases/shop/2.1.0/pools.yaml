apiVersion: v1
kind: ConfigMap
metadata: {name: pool-a, labels: {rank: "10"}}
data: {alert: "{{ not a template }}"}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: pool-b, labels: {rank: "9"}}
data: {size: "3"}

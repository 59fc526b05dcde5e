apiVersion: v1
kind: ConfigMap
metadata: {name: legacy}
data: {use: until 2.0.0}

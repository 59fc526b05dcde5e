apiVersion: v1
data:
  name: prod.example.com
  shell: ${HOME}
kind: ConfigMap
metadata:
  name: zone
  namespace: dns

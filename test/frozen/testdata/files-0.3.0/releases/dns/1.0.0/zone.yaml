apiVersion: v1
kind: ConfigMap
metadata: {name: zone}
data: {name: "${site}.${zone}", shell: "$${HOME}"}

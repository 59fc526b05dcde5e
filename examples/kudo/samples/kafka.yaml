# An operator and its instance, as they are before the migrations.
apiVersion: v1
kind: Namespace
metadata: {name: streaming}
---
apiVersion: kudo.dev/v1beta1
kind: Operator
metadata: {name: kafka, namespace: streaming}
spec:
  description: Apache Kafka
---
apiVersion: kudo.dev/v1beta1
kind: OperatorVersion
metadata:
  name: kafka-1.3.1
  namespace: streaming
  labels: {kudo.dev/app-version: 2.5.0}
spec:
  operator: {name: kafka}
  version: 1.3.1
---
apiVersion: kudo.dev/v1beta1
kind: Instance
metadata: {name: orders, namespace: streaming}
spec:
  operatorVersion: {name: kafka-1.3.1}
  parameters: {BROKER_COUNT: "3"}
  dependencies: [zookeeper]

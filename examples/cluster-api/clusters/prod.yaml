extends: [../streams/stable.yaml]
products:
  workload:
    namespace: prod
    values:
      pools:
        - {name: general, replicas: 6}
        - {name: batch, replicas: 4}
        - {name: gpu, replicas: 2}

extends: [../streams/beta.yaml]
products:
  workload:
    namespace: staging
    values:
      pools:
        - {name: general, replicas: 2}
        - {name: gpu, replicas: 1}
    defer: [gpu] # It stays where it is, for as long as the skew allows.

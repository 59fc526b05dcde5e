products:
  workload:
    version: 1.34.0
    values:
      maxPods: 250
      soak: 5m

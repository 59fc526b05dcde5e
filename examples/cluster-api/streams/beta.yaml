products:
  workload:
    version: 1.33.4
    values:
      maxPods: 200
      soak: 30m

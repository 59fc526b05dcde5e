products:
  workload:
    version: 1.30.13
    values:
      maxPods: 110
      soak: 2h

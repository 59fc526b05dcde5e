products:
  kudo:
    version: 0.19.0

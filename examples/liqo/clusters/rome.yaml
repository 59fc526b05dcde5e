products:
  liqo:
    version: 1.0.3
    values:
      discovery:
        config: {clusterID: rome}

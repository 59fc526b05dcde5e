# What the cluster "dev" runs. To upgrade, change a version.
products:
  hello:
    version: 1.0.0
    values:
      replicas: 1

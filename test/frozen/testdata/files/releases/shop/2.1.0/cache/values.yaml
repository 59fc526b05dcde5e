size: 1Gi
replicas: 7

replicas: 1
image: redis:7.4

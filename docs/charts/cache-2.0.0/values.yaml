replicas: 1
image: redis:8.2
convertImage: busybox:1.37

extends: [../streams/alpha.yaml]
products:
  workload:
    namespace: dev
    values:
      controlPlane: {replicas: 1}

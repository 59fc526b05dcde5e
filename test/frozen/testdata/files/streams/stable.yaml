labels: {region: us}
products:
  db: {version: latest}
  shop-eu:
    version: stable
    values: {replicas: 3, port: 9090}

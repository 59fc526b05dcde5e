apiVersion: hopwise.dev/v1
kind: Cluster
extends: [../streams/stable.yaml]
labels: {region: eu}
kubernetesVersion: 1.34.3
windows:
  - {schedule: "0 2 * * SAT", duration: 4h, timeZone: Europe/Rome}
  - {schedule: "0 22 * * *", duration: 2h, units: rank=9}
freezes:
  - {from: 2027-12-20, until: 2028-01-03, timeZone: UTC, reason: year end}
products:
  db: {paused: true}
  old-db: {product: db, absent: true}
  shop-eu:
    product: shop
    namespace: shop-eu
    values: {replicas: 5}
    valuesFor:
      - {versions: "<2.0.0", values: {port: 80}}
    valuesFrom:
      - {secret: shop-db, key: shop.yaml}
    patches:
      - path: ../patches/web.yaml
      - patch: "[{op: replace, path: /metadata/name, value: storefront}]"
        options: {allowNameChange: true}
        target:
          group: apps
          version: v1
          kind: Deployment
          name: w.*
          namespace: shop-eu
          labelSelector: app=web
          annotationSelector: owner
    images:
      - {name: web, newName: mirror.example.com/web, tagSuffix: -fips}
      - {name: proxy, newTag: "1.10"}
      - {name: logs, digest: "sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}
    rules:
      - {select: {kind: Secret}, prune: always}
    adopt: 1.0.0
    approved: [2.1.0/confirm]
    defer: [pool-a]
    hold: [pool-b]
    onFailure: rollback
    serviceAccount: shop-eu/deployer

apiVersion: hopwise.dev/v1
kind: Product
namespace: shop
stops: [2.0.x]
everyMinor: true
channels: {stable: "~2.1", first: 1.0.0}
defaults:
  values: {replicas: 1, port: 8080}
  components:
    - {name: web, path: ../web}
  rules:
    - {name: scaled, select: {kind: Deployment, name: web}, ignore: [/spec/replicas]}

# The demo's product.
namespace: shop
channels: {stable: 3.0.0}
defaults:
  values:
    replicas: 2
  components:
    - {name: web, path: ../common}

Products:
- From: 2.1.0
  Hops:
  - Kind: downgrade
    Notes: ""
    Steps:
    - component web
    - prune
    Version: 2.0.1
  Name: shop-eu
  Product: shop
  To: 2.0.1

Products:
- From: 1.0.0
  Hops:
  - Kind: upgrade
    Notes: ""
    Steps:
    - component cache
    Version: 2.0.0
  Name: cache
  Product: cache
  To: 2.0.0

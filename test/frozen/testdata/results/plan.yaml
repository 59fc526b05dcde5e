Products:
- From: 1.0.0
  Hops:
  - Kind: upgrade
    Notes: Only everyMinor makes this a hop.
    Steps:
    - component web
    Version: 1.1.0
  - Kind: upgrade
    Notes: ""
    Steps:
    - component web
    Version: 2.0.1
  - Kind: upgrade
    Notes: Orders move to a new table.
    Steps:
    - check no-backup-running
    - component cache
    - action migrate
    - component web
    - action mark
    - action unpause
    - action restart
    - rollout of pools
    - action confirm
    Version: 2.1.0
  Name: shop-eu
  Product: shop
  To: 2.1.0

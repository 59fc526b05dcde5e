actions:
  - {name: migrate, before: settings, job: migrate.yaml}
  - {name: confirm, before: web, approval: Check the orders.}

namespace: shop
defaults:
  values: {image: "localhost:5000/psql:1", column: cents, factor: 100, crash: false, sql: ""}
  components:
    - {name: db, path: ../common/db.yaml}
    - {name: web, path: ../common/web.yaml.tmpl}
defaultsFor:
  - versions: "2.0.0 || 3.0.0 || 4.0.0 || 6.0.0"
    actions:
      - {name: migrate, job: ../common/migrate.yaml.tmpl, before: web}

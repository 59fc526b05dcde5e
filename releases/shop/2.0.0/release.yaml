notes: Orders move to a new table.
values: {image: "nginx:1.28"}
# No later release has this migration, so no path from 1.x can skip this one.
actions:
  - {name: migrate-orders, from: "<2.0.0", job: migrate.yaml.tmpl}

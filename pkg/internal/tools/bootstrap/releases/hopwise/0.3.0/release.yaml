notes: >-
  A record is stored in a new format when it next changes, and 0.2.0 then refuses it. So there is no way back,
  and whoever runs hopwise apply against this cluster needs 0.3.0 too. CHANGELOG.md has the upgrade steps.
values:
  ref: ""
  path: ""
components:
  - {name: namespace, path: namespace.yaml.tmpl}
  - {name: rbac, path: rbac.yaml.tmpl}
  - {name: agent, path: agent.yaml.tmpl, timeout: 10m}

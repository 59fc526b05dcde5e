apiVersion: hopwise.dev/v1
kind: Release
upgradeFrom: ">=2.0"
downgradeTo: "~2.0"
requires: {kubernetes: ">=1.30", hopwise: ">=0.1", products: {db: ">=1 <2"}}
notes: Orders move to a new table.
values: {replicas: 2}
checks:
  - name: no-backup-running
    expect: list('batch/v1', 'Job', 'shop').all(j, !has(j.status.active))
    message: Wait for the backup to finish.
components:
  - name: cache
    path: cache
    releaseName: orders
    inherit: false
    values: {size: "{{ .Values.replicas }}Gi"}
  - {name: web, path: ../web, timeout: 10m}
  - name: pools
    path: pools.yaml
    rollout:
      select: {kind: ConfigMap}
      order: label:rank
      concurrency: 2
      done: has(unit.data)
      defer: "'busy' in unit.data"
      maxLag: 1
      beforeEach:
        - {name: calm, wait: {until: "get('v1', 'ConfigMap', 'shop', 'storm') == null"}}
      afterEach:
        - {name: soak, wait: {duration: 10m}}
actions:
  - {name: migrate, before: web, from: "<2.1.0", timeout: 1h, job: migrate.yaml.tmpl}
  - name: mark
    after: web
    when: [upgrade, change]
    optional: true
    patch:
      select: {apiVersion: v1, kind: Service, name: "web-*", namespace: "*", labels: app=web, where: "object.spec.type == 'ClusterIP'"}
      merge: {metadata: {labels: {schema: "{{ .Version }}"}}}
  - name: unpause
    after: web
    patch:
      select: {kind: Deployment, name: web}
      json: [{op: replace, path: /spec/paused, value: false}]
  - name: restart
    after: web
    delete:
      select: {kind: Pod, labels: app=worker}
    rollout: {order: name}
  - {name: confirm, after: pools, approval: Check the orders.}
rules:
  - select: {kind: ConfigMap, name: "pool-*"}
    healthy: has(object.data)
    failed: "'error' in object.data"
    recreate: true
    prune: never
    dryRun: false

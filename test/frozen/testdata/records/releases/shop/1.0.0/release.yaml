components:
  - {name: settings, path: ../settings}
  - {name: legacy, path: legacy.yaml}
  - {name: web, path: ../web}

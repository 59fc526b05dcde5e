defaults:
  components:
    - {name: settings, path: ../settings}
    - {name: web, path: ../web}

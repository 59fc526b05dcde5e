decryption: {keyService: true}
vars: {site: prod, zone: replaced}
reports: {repo: "https://git.example.com/status.git", every: 1h}
mirrors: {quay.io: mirror.example.com/quay}
products:
  cache: {version: 2.0.0, settle: 2m}

  dns:
    version: 1.0.0
    substitute: true
    vars: {zone: example.com}
    varsFrom: [{configMap: sizes}, {secret: tokens}]

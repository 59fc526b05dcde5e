resources: [web.yaml]
configMapGenerator:
  - {name: pages, literals: [title=Shop]}

maxMinors: 2
everyMajor: true
upstream:
  knownUpTo: "2.0"
  sources: [{url: https://git.example.com/cache.git, listOnly: true}, {url: "https://example.com/cache-{{ .Version }}.yaml"}]
defaults: {settle: 20s, extraImages: ["quay.io/example/cache:{{ .Version }}"]}
defaultsFor:
  - {versions: ">=2", settle: 40s, extraImages: [busybox:1.37], supports: {kubernetes: "1.31 - 1.34"}}

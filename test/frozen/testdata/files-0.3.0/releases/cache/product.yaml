maxMinors: 2
everyMajor: true
upstream:
  knownUpTo: "2.0"
  sources: [{url: https://git.example.com/cache.git}]
defaults: {settle: 20s}
defaultsFor:
  - {versions: ">=2", settle: 40s, supports: {kubernetes: "1.31 - 1.34"}}

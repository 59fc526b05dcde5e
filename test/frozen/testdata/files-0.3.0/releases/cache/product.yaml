defaults: {settle: 20s}
defaultsFor:
  - {versions: ">=2", settle: 40s}

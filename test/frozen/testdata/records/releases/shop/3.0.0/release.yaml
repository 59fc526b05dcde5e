upgradeFrom: ">=2.0.0"

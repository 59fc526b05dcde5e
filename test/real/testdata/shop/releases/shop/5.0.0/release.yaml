upgradeFrom: ">=3.0.0"
values: {crash: true}

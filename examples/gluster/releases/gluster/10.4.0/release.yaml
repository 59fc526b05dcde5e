upgradeFrom: ">=9.0.0" # Its servers take clients from 9 on.
values:
  server: {tag: "10.4"}
  csi: {tag: "1.1.0"}

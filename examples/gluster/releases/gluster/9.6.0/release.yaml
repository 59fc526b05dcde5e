upgradeFrom: ">=8.0.0" # Its servers take clients from 8 on.
values:
  server: {tag: "9.6"}
  csi: {tag: "1.0.0"}

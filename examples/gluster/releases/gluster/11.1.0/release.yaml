upgradeFrom: ">=10.0.0" # Its servers take clients from 10 on.
values:
  server: {tag: "11.1"}
  csi: {tag: "1.2.0"}

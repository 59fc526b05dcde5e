upgradeFrom: ">=5.0.0"
values: {sql: ALTER TABLE orders DROP cents}

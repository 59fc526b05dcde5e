upgradeFrom: ">=3.0.0"
values: {image: "localhost:5000/psql:1-typo", sql: ALTER TABLE orders DROP cents}

upgradeFrom: ">=2.0.0"
values:
  sql: UPDATE orders SET cents = euros * 100 WHERE cents IS NULL; ALTER TABLE orders DROP euros

values:
  sql: ALTER TABLE orders ADD cents bigint; UPDATE orders SET cents = euros * 100

settle: 1m

namespace: hopwise-system

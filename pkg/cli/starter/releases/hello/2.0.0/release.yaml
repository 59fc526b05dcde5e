# A cluster at 1.0.0 must go through 1.1.0.
upgradeFrom: ">=1.1.0"
values:
  greeting: Hello, world

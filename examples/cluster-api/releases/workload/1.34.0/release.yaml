values:
  image: kindest/node:v1.34.0

values:
  image: kindest/node:v1.31.12

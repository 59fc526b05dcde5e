values:
  image: kindest/node:v1.32.8

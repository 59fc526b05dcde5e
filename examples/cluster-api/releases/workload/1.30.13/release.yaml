values:
  image: kindest/node:v1.30.13

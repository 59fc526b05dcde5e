values:
  image: kindest/node:v1.33.4

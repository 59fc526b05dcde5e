values:
  image: https://images.example.com/node-v1.33.4.raw

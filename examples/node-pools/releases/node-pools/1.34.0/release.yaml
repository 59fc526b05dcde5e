values:
  image: https://images.example.com/node-v1.34.0.raw

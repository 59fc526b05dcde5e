promotion: {from: ../clusters/prod.yaml, carry: true, keep: [values.replicas, patches]}
products: {}

values: {column: euros, factor: 1}

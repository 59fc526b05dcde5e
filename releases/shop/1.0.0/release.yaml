values: {image: "nginx:1.26"}

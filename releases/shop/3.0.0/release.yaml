notes: The old table is no longer read.
values: {image: "nginx:1.29"}

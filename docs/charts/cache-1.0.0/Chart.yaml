apiVersion: v2
name: cache
description: The chart of the tutorial
version: 1.0.0

apiVersion: v2
name: cache
description: The chart of the tutorial
version: 2.0.0

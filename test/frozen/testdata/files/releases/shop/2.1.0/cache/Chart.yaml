apiVersion: v2
name: cache
version: 4.1.0

namespace: hello
# What every release has, unless its release.yaml says otherwise.
defaults:
  values:
    replicas: 2
    image: nginx:1.29
  components:
    - {name: hello, path: ../common}

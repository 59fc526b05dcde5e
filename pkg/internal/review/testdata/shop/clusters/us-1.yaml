extends: [../streams/stable.yaml]

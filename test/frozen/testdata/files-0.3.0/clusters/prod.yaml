decryption: {keyService: true}
products:
  cache: {version: 2.0.0, settle: 2m}

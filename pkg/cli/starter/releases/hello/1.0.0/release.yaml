values:
  greeting: Hello

notes: Prepares for 2.0.0.
values:
  greeting: Hello again

notes: The first release.

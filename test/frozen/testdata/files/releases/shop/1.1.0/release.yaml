notes: Only everyMinor makes this a hop.

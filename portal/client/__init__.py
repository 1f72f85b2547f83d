"""The `rackproof` command as a client of a portal's API. Nothing here imports Django."""

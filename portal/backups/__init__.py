"""One archive of an installation's database, files and keys."""

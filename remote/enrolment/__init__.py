"""One command, pasted on many machines, with which each asks to become a host."""

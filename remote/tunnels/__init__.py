"""Hosts behind NAT, reached through a reverse tunnel to a jump host."""

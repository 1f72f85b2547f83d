"""What the settings are built from."""

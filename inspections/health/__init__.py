"""The health of rented GPUs."""

"""Where runs and environments stand, worked out from what is stored. Nothing here writes."""

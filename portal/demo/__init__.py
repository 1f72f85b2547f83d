"""The demo: sample people and orders on simulated GPU hosts. Every part is safe to repeat, so a restart carries on."""

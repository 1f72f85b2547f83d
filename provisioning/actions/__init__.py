"""What operations decide about scripts and rules, and what those rules then do."""

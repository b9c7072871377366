"""What rules in plain Python are written with."""

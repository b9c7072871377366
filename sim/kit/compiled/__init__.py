"""What compiled rules and policies are written with."""

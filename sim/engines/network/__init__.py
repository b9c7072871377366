"""The learned player's network: its layers, and its weights in a file."""

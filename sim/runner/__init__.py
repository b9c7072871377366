"""Scenarios, the play loop, parallel batches and results."""

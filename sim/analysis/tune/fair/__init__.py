"""Tuning until every entrant has an even share, and no pairing is far from even."""

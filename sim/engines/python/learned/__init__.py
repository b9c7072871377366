"""The learned player in a stepped game, and the features that it reads."""

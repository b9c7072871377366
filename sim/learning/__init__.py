"""Learning to play any game from its rules: from features to a player. It knows no engine and no game."""

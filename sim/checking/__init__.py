"""`boardsim check`: whether a game ends, repeats, replays and keeps its secrets."""

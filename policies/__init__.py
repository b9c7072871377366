"""How seats decide: a module or folder for each game, and `general` for the policies that fit every game."""

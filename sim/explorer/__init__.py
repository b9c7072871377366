"""The workbench: controls for a game's dials, its sheets as grids, and games to watch or to play."""

"""Questions answered by many runs. None names a particular game."""

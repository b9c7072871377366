"""How far can an answer be trusted? Analyses over all that is assumed."""

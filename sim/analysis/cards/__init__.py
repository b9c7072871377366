"""Which card is wrong? Analyses of a table's rows."""

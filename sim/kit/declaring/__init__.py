"""What every game declares, whatever its rules are written in: dials, tables, columns, aims and records."""

"""How much input is read. Each limit is far above real use, and is checked before the work it guards."""

MEGABYTE = 1024 * 1024

TABLE_BYTES = 20 * MEGABYTE
LOG_BYTES = 100 * MEGABYTE
SETTINGS_BYTES = 2 * MEGABYTE
UNPACKED_BYTES = 200 * MEGABYTE
ROWS = 200_000
COLUMNS = 500
CELLS = 5_000_000
NESTING = 32
HEADER_ROWS = 50

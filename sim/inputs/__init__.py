"""Reading what users type and the files they bring."""

"""Labels and splits from the names of folders."""

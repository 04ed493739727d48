"""A sample installation, made through the same functions as a real one."""

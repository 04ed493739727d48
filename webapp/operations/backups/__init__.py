"""Backups that do not depend on the kind of database or storage."""

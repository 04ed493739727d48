"""Labels from a CSV, TSV or XLSX table."""

"""Print the tables of all kept results."""

from benchmarks.papers.tables import RESULTS, print_table

for folder in sorted(RESULTS.glob("*/*")):
    print_table(folder)

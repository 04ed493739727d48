"""One command for each published method, which reruns its paper's comparisons."""

"""Time and memory. All is measured in child processes, so that this one stays small."""

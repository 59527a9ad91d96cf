"""What an instructor hands out. It serves the command line, and has no public names."""

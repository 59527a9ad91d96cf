"""What runs on a student's computer. It serves the command line, and has no public names."""

"""An assignment as a sheet to print, and its key."""

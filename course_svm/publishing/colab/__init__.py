"""Notebooks that each run alone, in Colab, VS Code or any other Jupyter."""

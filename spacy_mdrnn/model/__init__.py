"""The Thinc model around a network, its storage, and a folder for each family."""

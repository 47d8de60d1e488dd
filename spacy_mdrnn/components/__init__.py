"""The two components, on one base class."""

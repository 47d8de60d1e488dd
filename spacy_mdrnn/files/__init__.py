"""Bytes, tables and JSON in, and safe outputs. Nothing here knows of mentions."""

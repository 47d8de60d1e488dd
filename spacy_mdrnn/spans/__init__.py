"""Spans as values: the table, tag schemes, overlap policies and agreement. It knows no Doc."""

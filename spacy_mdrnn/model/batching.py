"""Grouping sequences into padded batches."""

from collections.abc import Iterator


def by_length(
    lengths: list[int], batch_tokens: int, *, spare_rows: int, spare_tokens: int = 100
) -> Iterator[list[int]]:
    """Groups of indices, longest first, that waste little on padding."""
    group: list[int] = []
    padding = 0
    for index in sorted(range(len(lengths)), key=lengths.__getitem__, reverse=True):
        longest = lengths[group[0] if group else index]
        padding += longest - lengths[index]
        # Starting another batch costs about as much as a few more rows in this one.
        wasteful = padding > spare_rows * longest + spare_tokens
        if group and (wasteful or (len(group) + 1) * longest > batch_tokens):
            yield group
            group, padding = [], 0
        group.append(index)
    if group:
        yield group

"""What several formats share: columns, headers, JSON fields and tagged words."""

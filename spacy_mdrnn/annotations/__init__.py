"""What we write on a Doc and read back: scores, gold, chains, and the extensions."""

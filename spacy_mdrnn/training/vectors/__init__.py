"""Word vectors, through gensim. It is an extra, and is imported only when used."""

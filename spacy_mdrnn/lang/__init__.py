"""The words of each language that rules depend on, such as its titles and pronouns."""

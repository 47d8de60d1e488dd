"""The two components, and the tokenizer of the shipped configs."""

"""The only code that reads and writes users' files."""

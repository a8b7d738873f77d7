"""What bootstrap.py sets up. Only the standard library is used: nothing else is installed yet."""

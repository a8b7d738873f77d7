"""Train the models that the package ships. The README explains each."""

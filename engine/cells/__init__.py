"""One module for each recurrent cell."""

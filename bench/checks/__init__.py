"""What can be wrong with a bot. Each check takes answers and truth, and gives findings."""

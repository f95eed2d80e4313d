"""Tables, sentences and charts for a match."""

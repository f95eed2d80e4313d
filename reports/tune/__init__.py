"""Tables, sentences and charts for a tuning."""

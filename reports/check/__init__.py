"""The reports of a check: text, CSV, JUnit and an assertion."""

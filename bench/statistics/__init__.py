"""Statistics: rates, intervals, paired tests, the SPRT and ratings."""

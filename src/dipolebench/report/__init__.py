"""The sections of `report.html` and the rows of `claims.csv`."""

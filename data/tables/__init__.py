"""Files and DataFrames as text cells, and the dates and numbers that the cells spell."""

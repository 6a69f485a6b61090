"""Price tables, as vendors lay them out, into bars."""

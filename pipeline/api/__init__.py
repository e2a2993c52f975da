"""What Python programs call with texts in memory. Only `jobs` runs jobs or writes files."""

"""What Python programs call with texts in memory. Only `notebook` runs jobs or writes files."""

"""What Python programs call with texts that are in memory. No file is written, and no job runs."""

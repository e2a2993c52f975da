"""Reports as HTML and PDF, with their plots and their wording."""

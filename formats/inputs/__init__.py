"""What users bring: problem sets, corpora, truth and answers."""

"""What can be done with one text alone: cleaning, quotations, tokens, sentences and languages."""

"""One module a job: it checks the input, builds a Beam graph and runs it."""

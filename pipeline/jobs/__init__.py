"""One module for each job. Most check their input, and build and run a Beam graph."""

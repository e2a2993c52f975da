"""What is kept between runs: fitted models, re-evaluation states and the account index."""

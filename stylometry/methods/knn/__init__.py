"""The k-NN verifier of Halvani, Steinebach and Zimmermann (2013), and a length-matched variant."""

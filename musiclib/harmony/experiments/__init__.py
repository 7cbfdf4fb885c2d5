"""The experiments of Chuan, Agres and Herremans (2018), and our controls for them."""

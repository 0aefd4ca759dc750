"""How ambiguous sparse solutions are: the experiments of Bekhti et al. (2018), and their results as cubes."""

"""The claims of Belardinelli et al. (2012), each as checks on a cube."""

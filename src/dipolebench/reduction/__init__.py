"""From trials to the sufficient statistics that a method sees."""

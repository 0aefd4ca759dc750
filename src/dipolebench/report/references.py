"""The works that the report cites, in full."""

PAPER = (
    "Belardinelli P, Ortiz E, Barnes G, Noppeney U, Preissl H (2012). Source reconstruction accuracy of MEG "
    "and EEG Bayesian inversion approaches. PLoS ONE 7(12): e51985. doi:10.1371/journal.pone.0051985"
)
SPARSE = (
    "Bekhti Y, Lucka F, Salmon J, Gramfort A (2018). A hierarchical Bayesian perspective on "
    "majorization-minimization for non-convex sparse regression: application to M/EEG source imaging. "
    "Inverse Problems.",
    "Bekhti Y, Lucka F, Salmon J, Gramfort A (2019). Hierarchical Bayesian uncertainty quantification for "
    "EEG/MEG source reconstruction. Slides, International Congress on Industrial and Applied Mathematics, "
    "Valencia, 17 July 2019.",
)

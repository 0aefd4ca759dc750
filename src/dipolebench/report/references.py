"""The works that pages cite, in full."""

import re

WORKS = (
    "Bekhti Y, Lucka F, Salmon J, Gramfort A (2018). A hierarchical Bayesian perspective on "
    "majorization-minimization for non-convex sparse regression: application to M/EEG source imaging. "
    "Inverse Problems.",
    "Bekhti Y, Lucka F, Salmon J, Gramfort A (2019). Hierarchical Bayesian uncertainty quantification for "
    "EEG/MEG source reconstruction. Slides, International Congress on Industrial and Applied Mathematics, "
    "Valencia, 17 July 2019.",
    "Belardinelli P, Ortiz E, Barnes G, Noppeney U, Preissl H (2012). Source reconstruction accuracy of MEG "
    "and EEG Bayesian inversion approaches. PLoS ONE 7(12): e51985. doi:10.1371/journal.pone.0051985",
    "Dale AM, Liu AK, Fischl BR, Buckner RL, Belliveau JW, Lewine JD, Halgren E (2000). Dynamic statistical "
    "parametric mapping: combining fMRI and MEG for high-resolution imaging of cortical activity. "
    "Neuron 26(1): 55-67. doi:10.1016/S0896-6273(00)81138-1",
    "Desikan RS, Ségonne F, Fischl B, Quinn BT, Dickerson BC, Blacker D, et al. (2006). An automated "
    "labeling system for subdividing the human cerebral cortex on MRI scans into gyral based regions of "
    "interest. NeuroImage 31(3): 968-980.",
    "Fischl B, Sereno MI, Tootell RBH, Dale AM (1999). High-resolution intersubject averaging and a "
    "coordinate system for the cortical surface. Human Brain Mapping 8(4): 272-284.",
    "Gramfort A, Kowalski M, Hämäläinen MS (2012). Mixed-norm estimates for the M/EEG inverse problem using "
    "accelerated gradient methods. Physics in Medicine and Biology 57(7): 1937-1961. "
    "doi:10.1088/0031-9155/57/7/1937",
    "Hämäläinen MS, Ilmoniemi RJ (1994). Interpreting magnetic fields of the brain: minimum norm estimates. "
    "Medical & Biological Engineering & Computing 32(1): 35-42. doi:10.1007/BF02512476",
    "Ledoit O, Wolf M (2004). A well-conditioned estimator for large-dimensional covariance matrices. "
    "Journal of Multivariate Analysis 88(2): 365-411. doi:10.1016/S0047-259X(03)00096-4",
    "Mosher JC, Leahy RM (1999). Source localization using recursively applied and projected (RAP) MUSIC. "
    "IEEE Transactions on Signal Processing 47(2): 332-340. doi:10.1109/78.740118",
    "Pascual-Marqui RD (2002). Standardized low-resolution brain electromagnetic tomography (sLORETA): "
    "technical details. Methods and Findings in Experimental and Clinical Pharmacology 24(D): 5-12.",
    "Pascual-Marqui RD (2007). Discrete, 3D distributed, linear imaging methods of electric neuronal "
    "activity. Part 1: exact, zero error localization. arXiv:0710.3341",
    "Strohmeier D, Bekhti Y, Haueisen J, Gramfort A (2016). The iterative reweighted mixed-norm estimate for "
    "spatio-temporal MEG/EEG source reconstruction. IEEE Transactions on Medical Imaging 35(10): 2218-2228. "
    "doi:10.1109/TMI.2016.2553445",
    "Tipping ME, Faul AC (2003). Fast marginal likelihood maximisation for sparse Bayesian models. "
    "Proceedings of the Ninth International Workshop on Artificial Intelligence and Statistics.",
    "Tzourio-Mazoyer N, Landeau B, Papathanassiou D, Crivello F, Etard O, Delcroix N, et al. (2002). "
    "Automated anatomical labeling of activations in SPM using a macroscopic anatomical parcellation of the "
    "MNI MRI single-subject brain. NeuroImage 15(1): 273-289. doi:10.1006/nimg.2001.0978",
    "Van Veen BD, van Drongelen W, Yuchtman M, Suzuki A (1997). Localization of brain electrical activity "
    "via linearly constrained minimum variance spatial filtering. IEEE Transactions on Biomedical "
    "Engineering 44(9): 867-880. doi:10.1109/10.623056",
    "Wipf D, Nagarajan S (2009). A unified Bayesian framework for MEG/EEG source imaging. "
    "NeuroImage 44(3): 947-966. doi:10.1016/j.neuroimage.2008.02.059",
)
_AUTHOR_AND_YEAR = re.compile(r"(.+?) [A-Z]+\b.*?\((\d{4})\)")


def cited(text: str) -> list[str]:
    """Those that `text` names by author and year."""
    keys = ((work, *_AUTHOR_AND_YEAR.findall(work)[0]) for work in WORKS)
    return [work for work, name, year in keys if re.search(rf"{name}( et al\.| and \w+)? \(?{year}", text)]

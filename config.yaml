# Every value here is the default. Remove what you do not change, if you like.

# The folder for all results.
output: results

# Decides the locations, the time courses and the noise.
seed: 0

# How many sources, whether they mirror, and how they correlate.
configurations: [single, two_sym_low, two_sym_high, two_asym_low, two_asym_high, three_low, three_high]

# Single-trial signal-to-noise ratios, -100 to 100.
snr_db: [-30, -20, -10, 0, 10]

# Data sets in each condition.
locations: 50

# Trials in each data set.
trials: 100

# Built-in names, `file.py:function`, or mappings with `name`, `function` and `options`.
methods: [mnm, ebb, ard_uni, ard_bi, gs_uni, gs_bi]

# `pooled` fits the covariance of all trials, `averaged` that of their mean.
trial_handling: pooled

# A MEG system, an EEG montage or file, a list of both, a recording, or a `-fwd.fif`.
#   head: neuromag306
#   head: [ctf275, biosemi64]
#   head: subject-fwd.fif
#   head: {eeg: electrodes.tsv, bem: subject-bem.fif, trans: subject-trans.fif}
head: ctf275

# Samples in a trial.
samples: 161

# The sampling rate in Hz.
sfreq: 200

# How many spatial modes to keep; null lets the paper's threshold decide.
spatial_modes: null

# The most temporal modes to keep.
temporal_modes: 16

# The `uncertainty` target: the modes of sparse solutions, simulated and recorded.
# uncertainty:
#   # The least number of modes to sample in an analysis.
#   samples: 2000
#   # Chains that share those samples. Each is a job.
#   chains: 4
#   # Chains go on until no support frequency differs by more between them.
#   tolerance: 0.1
#   # Chains that still differ after this many samples are an error.
#   max_samples: 40000
#   # Random 1-D problems on which claims are judged.
#   problems: 50
#   # Draws of the M/EEG simulation on which claims are judged.
#   draws: 10
#   # The signal-to-noise ratio of the simulated average.
#   snr_db: 0
#   # The template's grid, for the simulation and for recordings without `forward`.
#   spacing: oct6
#   # Recordings to analyse: mappings with at least `name`, `evoked` and `noise_cov`.
#   recordings: []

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

# The `recordings` target: your own recordings, each with at least `name` and `evoked`.
# recordings:
#   - name: sub-{subject}
#     evoked: derivatives/sub-{subject}/meg/sub-{subject}_task-audio_ave.fif
#     noise_cov: derivatives/sub-{subject}/meg/sub-{subject}_proc-clean_cov.fif
#     tmin: 0.07
#     tmax: 0.13

# The `uncertainty` target: the modes of sparse solutions, simulated and recorded.
# uncertainty:
#   # The least number of modes to sample in an analysis.
#   samples: 1000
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

# The `robustness` target: the methods under realistic conditions.
# robustness:
#   # Names, each with a `head`, to compare on the same sources. Null is the study's.
#   heads: null
#   # The head that makes the data, such as a subject's `-fwd.fif`. Null is the head itself.
#   true_head: null
#   # Peak amplitudes of the sources in nA m, in place of `snr_db`.
#   amplitude_nam: null
#   # With `amplitude_nam`, white noise in one √Hz. Null is none beside `noise`, and else `{squid_ft: 5,
#   # squid_ft_cm: 4, opm_ft: 15, eeg_uv: 0.1}`.
#   sensor_noise: null
#   # A recording in any format that MNE reads, or a `-cov.fif`, as the background.
#   noise: null
#   # Where sources lie: names (`left precentral`), or `{mni_mm: [x, y, z], radius_mm: 15}`.
#   region: null
#   # FreeSurfer's folder, for a `region` of a subject's own cortex.
#   subjects_dir: null
#   # Any of `ideal`, `off_grid`, `extended`, `coregistration`, `conductor`, `brain_noise`, `unequal`,
#   # `jitter`, `bursts`, `mismatch`, `combined`, `other_head`, or several joined by `+`. Null is all of these
#   # that the head allows.
#   scenarios: null
#   # As the study's `methods`. Null is those; if they include the paper's six, also `sbl` and its best
#   # rivals.
#   methods: null
#   # Null is the study's.
#   configurations: null
#   # Null is the study's; of the paper's five, only -20 and 0.
#   snr_db: null
#   # Data sets in each condition. Null is the study's, but at most 8.
#   locations: null
#   # Modes sampled for a third of the data sets of `ideal` and `mismatch`; 0 for none.
#   calibration_samples: 60
#   # The standard deviation of an `extended` source.
#   patch_sd_mm: 6.0
#   # How far `coregistration` moves the sensors.
#   coregistration_mm: 3.0
#   # The share of the noise that is `brain_noise`.
#   brain_noise_share: 0.5
#   # The strongest `unequal` source over the weakest.
#   amplitude_ratio: 3.0
#   # The standard deviation of the delays in `jitter`.
#   jitter_ms: 15.0
#   # The standard deviation of the envelope of `bursts`.
#   burst_sd_ms: 25.0
#   # The RMS background of each of 512 patches, in `other_head` and with `amplitude_nam`.
#   brain_noise_nam: 10.0

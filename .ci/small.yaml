# A small run of the default targets, with the example method beside two of the paper's.
configurations: [single, two_sym_high]
snr_db: [-10, 0]
locations: 3
methods: [ebb, ard_bi, "ridge.py:ridge"]
head: {eeg: biosemi64, spacing: oct5}
uncertainty: {samples: 400, problems: 3, draws: 1, spacing: oct4}

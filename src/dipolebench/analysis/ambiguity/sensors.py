"""The sets of sensors that are compared, with their titles."""

SIMULATED = {"meg102": "102 MEG", "meg306": "306 MEG", "meg306_eeg": "306 MEG + 61 EEG"}
RECORDED = {"meg": "MEG", "eeg": "EEG", "all": "All sensors"}
TITLES = SIMULATED | RECORDED

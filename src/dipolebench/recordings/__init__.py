"""The edge at which MNE recordings become arrays, and estimates become MNE objects."""

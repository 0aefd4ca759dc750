"""The cortex, the sensors and the lead field between them."""

#!/bin/sh
# Print running, success or failed for the job whose id is $1.
state=$(squeue --noheader --states=all --format=%T --jobs="${1%%;*}" 2>&1)
case "$state" in
    COMPLETED) echo success ;;
    BOOT_FAIL | CANCELLED* | DEADLINE | FAILED | NODE_FAIL | OUT_OF_MEMORY | PREEMPTED | TIMEOUT) echo failed ;;
    "" | *"Invalid job id"*) echo failed ;;
    *) echo running ;;  # also when the controller does not answer
esac

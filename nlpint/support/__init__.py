"""What every layer needs: arrays, checks, files, progress, and the wording of messages."""

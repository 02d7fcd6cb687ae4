"""What every subsystem needs: files, validation, side effects and profiling."""

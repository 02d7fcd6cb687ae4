"""Records a run, and plays it back."""

"""The layouts and stopwatches that glengine and its peers share. They import neither."""

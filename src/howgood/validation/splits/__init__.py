"""Which rows are held out: by class, by group or in time order."""

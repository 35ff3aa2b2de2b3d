"""Turn findings into frozen reports, with a verdict, and keep them as versioned JSON."""

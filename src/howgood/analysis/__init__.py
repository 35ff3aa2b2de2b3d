"""From summaries to findings: figures, cuts, comparisons, segments, calibration and gates."""

"""What values are, part by part: numbers, dates, labels or missing."""

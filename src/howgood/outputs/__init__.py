"""Files that howgood writes: whole or not at all, and never over an input."""

from howgood.outputs.destinations import check_destinations
from howgood.outputs.drafts import Terminated, unwinding_on_signals, whole_file
from howgood.outputs.tables import check_table_name, spelling_for, write_table

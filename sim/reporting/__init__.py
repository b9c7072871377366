"""From notebooks to a published report."""

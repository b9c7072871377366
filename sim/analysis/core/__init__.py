"""What every analysis stands on: bands, contests, differences, search axes and common sentences."""

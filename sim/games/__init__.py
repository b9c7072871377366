"""The games that come with boardsim, a folder each."""

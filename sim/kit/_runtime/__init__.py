"""What runs behind the kit: compiling, caching and stopping. No author imports it."""

"""Takes a whole corpus through the aligner: on every core, in order, and safely."""

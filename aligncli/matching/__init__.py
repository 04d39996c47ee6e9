"""From encoded audio and a transcript to timed words: scores, Viterbi search and refinement."""

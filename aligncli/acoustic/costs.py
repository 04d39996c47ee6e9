"""The HMM's transition costs. They suit one model's scores, so its file carries them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchCosts:
    """What a path pays to leave the plain transcript, in the log-likelihoods of single frames."""

    pause: float = 3.0  # between two words: enough that a stop's closure does not become one
    # A long pause has an entry cost, and then gains on every other state in each frame. So a phone
    # cannot last for seconds for free, and a word pays to stray from its neighbours.
    long_pause: float = 35.0  # inside a phrase
    long_pause_after_phrase: float = 8.0
    long_pause_gain: float = 0.25  # 0: the lattice has no long pauses
    hurry: float = 4.0  # to leave out a phone's middle state
    # A filler stands for speech that the transcript omits.
    filler: float = 40.0  # to enter one: about the misfit of a short wrong word
    outer_filler: float = 30.0  # less, or a first word would as soon stray into a preamble
    tagged_filler: float = 10.0  # where a tag such as [inaudible] announces it
    filler_frame: float = 2.5  # below the frame's best key, which a right word rarely averages
    filler_pause: float = 0.3  # or below a pause, so that one filler can span several sentences
    # A skip passes over words that were not spoken.
    skip: float = 40.0
    skipped_word: float = 1.0

"""The HMM's transition costs. They suit one model's scores, so its file carries them."""

from dataclasses import dataclass


@dataclass(frozen=True)
class SearchCosts:
    """What a path pays to leave the plain transcript, in the log-likelihoods of single frames."""

    pause: float = 2.0  # between two words: enough that a stop's closure does not become one
    short_pause: float = -4.0  # a gain: it is rare, but common at the few junctions that allow it
    # A long pause has an entry cost, and then gains on every other state in each frame. So a phone
    # cannot last for seconds for free, and a word pays to stray from its neighbours.
    long_pause: float = 70.0  # inside a phrase
    long_pause_after_phrase: float = 8.0
    long_pause_after_short_word: float = 60.0  # more: "the" or "to" seldom ends a phrase
    long_pause_gain: float = 1.0  # 0: the lattice has no long pauses
    hurry: float = 4.0  # to leave out a phone's middle state
    # A filler stands for speech that the transcript omits.
    filler: float = 30.0  # to enter one: about the misfit of a short wrong word
    outer_filler: float = 28.0  # less, or a first word would as soon stray into a preamble
    tagged_filler: float = 10.0  # where a tag such as [inaudible] announces it
    filler_frame: float = 2.5  # below the frame's best key, which a right word rarely averages
    filler_pause: float = 1.05  # or below a long pause, so that one can span several sentences
    speech_nll: float = 6.0  # of a pause, above which a frame of a filler is speech and not music
    # A skip passes over words that were not spoken.
    skip: float = 100.0  # more than it costs to squeeze in a word that was swallowed
    skipped_word: float = 1.0
    # For the square of a phone's log length's distance from its mean. That is 15 times what the
    # spread of real lengths gives, because neighbouring frames count the same evidence many times.
    duration: float = 42.0  # 0: there is no second search

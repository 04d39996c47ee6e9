from aligncli.corpus.aligned_tiers import SpeakerTiers, find_textgrids, read_speaker_tiers

__all__ = ["SpeakerTiers", "find_textgrids", "read_speaker_tiers"]

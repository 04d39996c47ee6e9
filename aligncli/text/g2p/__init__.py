"""Front ends for languages other than English, around grapheme-to-phoneme (G2P) libraries.

All of them give IPA. Each module imports its library, so import only the one that is needed.
"""

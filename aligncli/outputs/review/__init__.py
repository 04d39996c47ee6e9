"""A static page for looking at and listening to alignments.

A page opened from disk may not fetch files, but it may load scripts. So each passage is a small
script that holds its own audio, and the page holds only their list.
"""

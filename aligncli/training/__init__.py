"""`train` and `adapt`: a cache of features, the labels made from it, and the trainer."""

"""Page one: the headline, its labelled points and the standings."""

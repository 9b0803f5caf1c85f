"""What the gun cave and the textbook cave share."""

"""From knowledge to actions."""

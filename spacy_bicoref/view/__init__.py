"""A page that shows a Doc's links, for a browser or a notebook."""

from .page import Page, render

__all__ = ["Page", "render"]

"""The pretrained encoder of the accurate preset. Its libraries are imported only when it is loaded."""

"""The journal in other people's formats. Each writer returns how many records it wrote."""

"""The `shape` recipe's stand-ins for networks and forests: a leaf's outline and texture, and prototypes of them."""

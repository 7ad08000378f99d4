"""Networks, and where their weights come from. Only `architectures` and `running` import TensorFlow."""

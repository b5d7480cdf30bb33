"""A submission's untrusted files: listing, unpacking, hashing and caching them."""

"""Files, the cache, limits, devices and jobs."""

import os

from hypothesis import settings

# Tests run side by side, so BLAS threads would only fight for the same cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

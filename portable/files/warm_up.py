"""Run by the download's own Python, once all is compiled: prints each folder of the cache that its code uses."""

import gc
from pathlib import Path

from aimscope.analysis.jit_warmup import compile_aiming, compile_walking
from aimscope.geometry.jit.cache import CompileCache
from aimscope_app.model.loader import prepare

compile_aiming()
compile_walking()
prepare("dresser")
caches = [found for found in gc.get_objects() if type(found) is CompileCache]
print(*{Path(cache.cache_path).parent.name for cache in caches})

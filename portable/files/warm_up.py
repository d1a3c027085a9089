"""Run by the download's own Python, once all is compiled: prints each folder of the cache that its code uses."""

import gc
from pathlib import Path

from aimscope.analysis.jit_warmup import compile_aiming, compile_walking
from aimscope.geometry.jit_cache import CompileCache
from aimscope_app.model.loader import prepare

compile_aiming()
compile_walking()
prepare("dresser")
print(*{Path(each.cache_path).parent.name for each in gc.get_objects() if type(each) is CompileCache})

"""The parts of a level that are not always there: data layers, and the state in which sub-levels start."""

from writer.package import Name, Ref, Soft, path_of


def start_loaded(level, *, visible=True):
    """Sets the sub-level that was added last."""
    level.streamed[-1].properties |= {"bInitiallyLoaded": True, "bInitiallyVisible": visible}


class LayerWriter:
    """The WorldDataLayers actor of one map."""

    def __init__(self, level):
        self.level, self.actor = level, level.actor("WorldDataLayers", "WorldDataLayers")

    def add(self, name, state=None, *, runtime=True, parent=None):
        """Gives the layer's instance. Unreal saves no state for one that starts unloaded."""
        kind = {"DataLayerType": Name("EDataLayerType::Runtime")} if runtime else {}
        asset = self.level.project.package(f"/Game/Layers/{name}").add(name, "DataLayerAsset", **kind)
        properties = {"DataLayerAsset": Ref(path_of(asset))}
        properties |= {"InitialRuntimeState": Name(f"EDataLayerRuntimeState::{state}")} if state else {}
        properties |= {"Parent": parent} if parent else {}
        instance = self.actor.add(
            f"DataLayer_{len(self.actor.package.objects)}", "DataLayerInstanceWithAsset", **properties
        )
        instance.asset = path_of(asset)
        return instance


def put_in(actor, *layers):
    actor.properties["DataLayerAssets"] = [Soft(each.asset) for each in layers]
    return actor

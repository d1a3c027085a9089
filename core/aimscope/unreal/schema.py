"""The properties that Aimscope reads, in lower case. Both readers skip every other, and text is typed by these sets."""


def _names(text: str) -> frozenset[str]:
    """Returns the words of a text in lower case."""
    return frozenset(text.lower().split())


VECTORS = _names("RelativeLocation RelativeScale3D BoxExtent")
ROTATORS = _names("RelativeRotation")
NUMBERS = _names("""
    X Y Z W Pitch Yaw Roll Radius Length SphereRadius CapsuleRadius CapsuleHalfHeight BoundsScale
    CollisionSizeQuads SimpleCollisionSizeQuads CollisionScale StartRoll EndRoll SplineBoundaryMin SplineBoundaryMax
    OpenAngle OpenDistance MinSlideRatio MaxSlideRatio InitialQuantity PickupTime SearchTimeSeconds InteractPriority
    LODForCollision Quantity
""")
FLAGS = _names("""
    bHidden bActorEnableCollision bIsEditorOnlyActor bIsEditorOnly bVisible bHiddenInGame bUseDefaultCollision
    bAbsoluteLocation bAbsoluteRotation bAbsoluteScale bComputeBoundsOnceForGame bComputedBoundsOnceForGame
    bDoubleSidedGeometry bEnableCollision bEnabled bConsiderForBounds bEnablePerPolyCollision bSmoothInterpRollScale
    bEnableWorldComposition bIsUnlocked bOneTimeUse bConsumeKeyOnUnlock bAutoStartFromWatchEvents
    bCreatedByConstructionScript bDrawAtDesiredSize
""")
REFERENCES = _names("""
    RootComponent AttachParent ParentComponent ChildActor ChildActorClass StaticMesh SkinnedAsset SkeletalMesh
    SkeletalMeshAsset PhysicsAsset PhysicsAssetOverride SkeletalBodySetups BodySetup BrushBodySetup Model WorldAsset
    StaticMeshDescriptionBulkData ComplexCollisionMesh ComponentLayerInfos TargetMesh InteractTargetMesh Skeleton
    DialogueTreeAsset SimpleConstructionScript WatchedActor
""")
TEXTS = _names("""
    ActorLabel Tags ComponentTags CreationMethod AttachSocketName SocketName BoneName BrushType ForwardAxis
    CollisionProfileName CollisionEnabled ObjectType Channel Response CollisionTraceFlag CollisionReponse
    AppliedContentHash AppliedStructureHash PrimaryAssetName TagName Space GeometryMode AutoStartWatchEventName
    BypassCondition WatchedActorTag WatchedActorNameContains RequiredEventName RequiredEventTextContains Mobility
""")
STRUCTS = _names("""
    BodyInstance DefaultInstance CollisionResponses ResponseArray AggGeom BoxElems SphereElems SphylElems ConvexElems
    TaperedCapsuleElems LevelSetElems SkinnedLevelSetElems Center Rotation Orientation VertexData Transform Translation
    Scale3D RelativeScale ExtendedBounds Origin SourceModels BuildSettings BuildScale3D SectionInfoMap Map
    NaniteSettings PositiveBoundsExtension NegativeBoundsExtension LevelTransform LandscapeGuid SplineParams StartPos
    EndPos StartTangent EndTangent StartScale EndScale StartOffset EndOffset SplineUpDir CachedMeshBodySetupGuid
    PerInstanceSMData XPlane YPlane ZPlane WPlane ObjectDefinitionId LockTag ClosedPosition OpenPosition SlideDirection
    InstanceLoot ObjectId RequiredEventTag DrawSize Pivot
""")
"""Structs and lists of them."""
LISTS = _names("""
    Tags ComponentTags ResponseArray BoxElems SphereElems SphylElems ConvexElems VertexData PerInstanceSMData
    InstanceLoot
""")
OF_MAPS = _names("""
    ActorGuid WorldPartition bUseExternalActors bIsPartitioned bInitiallyLoaded bInitiallyVisible DataLayers Name
    DataLayerAssets DataLayerAsset ExternalDataLayerAsset DataLayerType DataLayerLabel bIsRuntime InitialRuntimeState
    DefaultGameMode Parent FolderPath FolderGuid ParentFolderGuid FolderLabel bIsDeleted
""")
"""The properties that identify an actor, and say where it is listed and when it is loaded. Text has no use for them."""
OF_MATERIALS = _names("OverrideMaterials Materials StaticMaterials MaterialInterface MaterialIndex")
"""The properties that say which material is where. They are read only from packages."""
WANTED = VECTORS | ROTATORS | NUMBERS | FLAGS | REFERENCES | TEXTS | STRUCTS

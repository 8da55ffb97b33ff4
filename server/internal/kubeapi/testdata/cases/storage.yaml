# Claims, volumes and their classes. The server needs the default StorageClass "standard", as in a new cluster.
.anchors:
- &c {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
- &gig {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
- &claim {create: {<<: *c, spec: *gig}}
- &bound {status: {phase: Bound, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}}
- &grow {patch: {spec: {resources: {requests: {storage: 2Gi}}}}}
- &v {apiVersion: v1, kind: PersistentVolume, metadata: {name: disk}}
- &sized {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}}
- &host {<<: *sized, hostPath: {path: /data}}
- &volume {create: {<<: *v, spec: *host}}
- &near {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In, values: [b]}]}]}}
- &sc {apiVersion: storage.k8s.io/v1, kind: StorageClass, metadata: {name: fast}, provisioner: example.com/disk}
- &t {table: true}

claim: [*claim, *t, {patch: {spec: {volumeName: disk}}}, *t, *bound, *t, {delete: {}}, *t]
claim-no-class: {create: {<<: *c, spec: {<<: *gig, storageClassName: ""}}}
claim-beta-class: [{create: {<<: *c, metadata: {name: data, annotations: {volume.beta.kubernetes.io/storage-class: slow}}, spec: *gig}}, *t]
claim-empty: {create: *c}
claim-limit-only: {create: {<<: *c, spec: {<<: *gig, resources: {limits: {storage: 1Gi}}}}}
claim-zero: {create: {<<: *c, spec: {<<: *gig, resources: {requests: {storage: 0}}}}}
claim-millibytes: {create: {<<: *c, spec: {<<: *gig, resources: {requests: {storage: 100m}}}}}
claim-fraction: {create: {<<: *c, spec: {<<: *gig, resources: {requests: {storage: 0.1Gi}}}}}
claim-modes: {create: {<<: *c, spec: {<<: *gig, accessModes: [ReadWriteOncePod, ReadWriteMany, ReadWrite]}}}
claim-words: {create: {<<: *c, spec: {<<: *gig, storageClassName: Fast, volumeMode: block}}}
claim-selector: {create: {<<: *c, spec: {<<: *gig, selector: {matchExpressions: [{key: a, operator: In}]}}}}
claim-clone: {create: {<<: *c, spec: {<<: *gig, dataSource: {kind: PersistentVolumeClaim, name: old}}}}
claim-unknown-source: {create: {<<: *c, spec: {<<: *gig, dataSource: {kind: VolumeSnapshot, name: old}}}}
claim-source-ref: {create: {<<: *c, spec: {<<: *gig, dataSourceRef: {apiGroup: example.com, kind: Backup, name: old}}}}
claim-source-bad: {create: {<<: *c, spec: {<<: *gig, dataSourceRef: {kind: Backup, name: ""}}}}
claim-change-modes: [*claim, {patch: {spec: {accessModes: [ReadWriteMany]}}}, {patch: {spec: {volumeMode: Block}}}]
claim-rebind: [*claim, {patch: {spec: {volumeName: a}}}, {patch: {spec: {volumeName: b}}}]
claim-replace: [*claim, {replace: {<<: *c, spec: *gig}}]
claim-grow-unbound: [*claim, *grow]
claim-grow-unsupported: [*claim, *bound, *grow]
claim-shrink: [*claim, *bound, {patch: {spec: {resources: {requests: {storage: 500Mi}}}}}]
claim-grow: [{create: {<<: *sc, metadata: {name: growing}, allowVolumeExpansion: true}}, {create: {<<: *c, spec: {<<: *gig, storageClassName: growing}}}, *bound, *grow, {patch: {spec: {resources: {requests: {storage: 1500Mi}}}}}]
claim-status-negative: [*claim, {status: {capacity: {storage: -1}}}]

volume: [*volume, *t, {patch: {spec: {claimRef: {namespace: a, name: b}, capacity: {storage: 2Gi}, storageClassName: manual}}}, *t, {delete: {}}, *t]
volume-empty: {create: *v}
volume-wrong-capacity: {create: {<<: *v, spec: {<<: *host, capacity: {size: 1Gi}}}}
volume-zero: {create: {<<: *v, spec: {<<: *host, capacity: {storage: 0}}}}
volume-words: {create: {<<: *v, spec: {<<: *host, accessModes: [RWO], persistentVolumeReclaimPolicy: retain, storageClassName: Manual, volumeMode: block}}}
volume-recycle: {create: {<<: *v, spec: {<<: *host, persistentVolumeReclaimPolicy: Recycle}}}
volume-recycle-root: {create: {<<: *v, spec: {<<: *sized, hostPath: {path: /}, persistentVolumeReclaimPolicy: Recycle}}}
volume-beta-class: {create: {<<: *v, metadata: {name: disk, annotations: {volume.beta.kubernetes.io/storage-class: slow}}, spec: *host}}
volume-two-sources: {create: {<<: *v, spec: {<<: *host, nfs: {server: a, path: /}, gcePersistentDisk: {pdName: a}}}}
volume-host-path-bad: {create: {<<: *v, spec: {<<: *sized, hostPath: {path: ../data, type: directory}}}}
volume-host-path-empty: {create: {<<: *v, spec: {<<: *sized, hostPath: {}}}}
volume-local-anywhere: {create: {<<: *v, spec: {<<: *sized, local: {path: /mnt}}}}
volume-local: [{create: {<<: *v, spec: {<<: *sized, local: {path: /mnt}, nodeAffinity: *near}}}, {merge: {spec: {nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}]
volume-affinity-empty: {create: {<<: *v, spec: {<<: *host, nodeAffinity: {}}}}
volume-affinity-no-terms: {create: {<<: *v, spec: {<<: *host, nodeAffinity: {required: {}}}}}
volume-nfs: [{create: {<<: *v, spec: {<<: *sized, accessModes: [ReadWriteMany, ReadOnlyMany], nfs: {server: a, path: /}, mountOptions: [hard]}}}, *t]
volume-nfs-bad: {create: {<<: *v, spec: {<<: *sized, nfs: {path: exports}}}}
volume-csi-bad: {create: {<<: *v, spec: {<<: *sized, csi: {}}}}
volume-ebs-bad: {create: {<<: *v, spec: {<<: *sized, awsElasticBlockStore: {}}}}
volume-iscsi: {create: {<<: *v, spec: {<<: *sized, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}}}
volume-removed-plugin: {create: {<<: *v, spec: {<<: *sized, glusterfs: {endpoints: a, path: b}}}}
volume-change: [*volume, {patch: {spec: {hostPath: {path: /other}}}}, {patch: {spec: {volumeMode: Block}}}]

class: [{create: *sc}, *t, {patch: {allowVolumeExpansion: true, metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}}}, *t]
class-no-provisioner: {create: {<<: *sc, provisioner: ""}}
class-words: {create: {<<: *sc, provisioner: "A b", reclaimPolicy: Recycle, volumeBindingMode: Later}}
class-topology: {create: {<<: *sc, allowedTopologies: [{matchLabelExpressions: [{key: "a b"}]}]}}
class-change: [{create: *sc}, {patch: {provisioner: other, reclaimPolicy: Retain, volumeBindingMode: WaitForFirstConsumer, parameters: {a: b}}}]

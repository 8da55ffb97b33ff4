.volume: &volume {create: persistentvolume/$ns-a, until: persistentvolume/* phase=Available}
.claim: &claim {create: persistentvolumeclaim/data, until: persistentvolumeclaim/data phase=Bound}
.late: &late {create: storageclass/$ns, with: {volumeBindingMode: WaitForFirstConsumer}}
.second: &second {required: {nodeSelectorTerms: [{matchExpressions: [{key: kubernetes.io/hostname, operator: In, values: [node-2]}]}]}}
.first: &first {nodeSelector: {kubernetes.io/hostname: node-1}}

static-binding:
  steps:
  - {create: persistentvolume/$ns-tiny, spec: {capacity: {storage: 500Mi}}}
  - {create: persistentvolume/$ns-fit, spec: {capacity: {storage: 5Gi}}}
  - {create: persistentvolume/$ns-huge, spec: {capacity: {storage: 9Gi}}, labels: {tier: gold}}
  - {create: persistentvolume/$ns-many, spec: {accessModes: [ReadWriteOnce, ReadWriteMany]}}
  - {create: persistentvolume/$ns-block, spec: {volumeMode: Block}, until: persistentvolume/* 5 phase=Available}
  - {<<: *claim, look: fewest modes before smallest size}
  - {create: persistentvolumeclaim/gold, spec: {selector: {matchLabels: {tier: gold}}}, until: persistentvolumeclaim/gold phase=Bound}
  - {create: persistentvolumeclaim/read-only, spec: {accessModes: [ReadOnlyMany]}}
  - {create: persistentvolumeclaim/classless, spec: {storageClassName: ""}, look: by label and not at all}

claim-before-volume:
  steps:
  - {create: storageclass/$ns}
  - {create: persistentvolumeclaim/data, until: event/*}
  - {create: pod/web, claim: data, until: pod/web PodScheduled=False, look: both wait}
  - {create: persistentvolume/$ns-a, until: pod/web Ready=True, takes: [0s, 45s], look: bound at the next round}

volumes-set-aside:
  steps:
  - {create: persistentvolume/$ns-promised, spec: {storageClassName: other, claimRef: {namespace: $ns, name: heir}}}
  - {create: persistentvolume/$ns-free, until: persistentvolume/* 2 phase=Available}
  - {create: persistentvolumeclaim/greedy, spec: {volumeName: $ns-promised}}
  - {create: persistentvolumeclaim/large, spec: {volumeName: $ns-free, resources: {requests: {storage: 2Gi}}}}
  - {create: persistentvolumeclaim/other-class, spec: {volumeName: $ns-free, storageClassName: other}}
  - {create: persistentvolumeclaim/hopeful, spec: {volumeName: $ns-absent}, look: none of these binds}
  - {create: persistentvolumeclaim/heir, until: persistentvolumeclaim/heir phase=Bound, look: a claimRef beats the class}

reclaim-retain:
  steps:
  - *volume
  - *claim
  - {delete: persistentvolumeclaim/data, until: persistentvolume/* phase=Released}
  - {create: persistentvolumeclaim/data, until: event/*, look: a new claim of that name does not get it}
  - {patch: persistentvolume/$ns-a, spec: {claimRef: null}, until: persistentvolumeclaim/data phase=Bound, look: until the claimRef is removed}

reclaim-delete:
  steps:
  - {create: persistentvolume/$ns-nfs, spec: {persistentVolumeReclaimPolicy: Delete}}
  - {create: persistentvolume/$ns-path, spec: {persistentVolumeReclaimPolicy: Delete, nfs: null, hostPath: {path: /kubestep-conformance/absent}}}
  - {create: persistentvolume/$ns-csi, spec: {persistentVolumeReclaimPolicy: Delete, nfs: null, csi: {driver: other.example.test, volumeHandle: a}}}
  - {create: persistentvolumeclaim/nfs, spec: {volumeName: $ns-nfs}}
  - {create: persistentvolumeclaim/path, spec: {volumeName: $ns-path}}
  - {create: persistentvolumeclaim/csi, spec: {volumeName: $ns-csi}, until: persistentvolumeclaim/* 3 phase=Bound, look: bound}
  - {delete: persistentvolumeclaim/*, until: persistentvolume/* 2 phase=Failed, look: nothing can delete these}

storage-protection:
  steps:
  - *volume
  - *claim
  - {create: pod/user, claim: data, pod: {restartPolicy: Never}, until: pod/user Ready=True}
  - {delete: persistentvolumeclaim/data persistentvolume/$ns-a, look: both are held}
  - {create: pod/late, claim: data, until: pod/late PodScheduled=False}
  - {exit: pod/user, until: pod/user phase=Succeeded, look: even by a finished Pod}
  - {delete: pod/user, until: persistentvolume/* 0; pod/late PodScheduled=False}
  - {delete: pod/late, look: but not by an unscheduled one}

claim-is-lost:
  steps:
  - *volume
  - *claim
  - {delete: persistentvolume/$ns-a}
  - {patch: persistentvolume/$ns-a, metadata: {finalizers: null}, until: persistentvolumeclaim/data phase=Lost}
  - {create: pod/web, claim: data, until: pod/web PodScheduled=False, look: lost}
  - {create: persistentvolume/$ns-a, until: persistentvolumeclaim/data phase=Bound}
  - {delete: pod/web, until: pod/web 0, look: a volume of that name mends it}

first-consumer:
  placed: true
  steps:
  - *late
  - {create: persistentvolume/$ns-a, spec: {nodeAffinity: *second}, until: persistentvolume/* phase=Available}
  - {create: persistentvolumeclaim/data, until: event/*, look: the claim waits}
  - {create: pod/elsewhere, claim: data, pod: *first, until: pod/elsewhere PodScheduled=False}
  - {until: event/* reason=WaitForPodScheduled, look: no volume on that node}
  - {delete: pod/elsewhere}
  - {create: pod/web, claim: data, until: pod/web Ready=True, look: the Pod follows the volume}

first-consumer-provisions:
  placed: true
  steps:
  - create: storageclass/$ns
    with:
      {provisioner: other.example.test, volumeBindingMode: WaitForFirstConsumer,
       allowedTopologies: [{matchLabelExpressions: [{key: topology.kubernetes.io/zone, values: [zone-c]}]}]}
  - {create: persistentvolumeclaim/data, until: event/*}
  - {create: pod/web, claim: data, until: event/* reason=ExternalProvisioning, look: a node is chosen for the provisioner}
  - create: persistentvolume/$ns-made
    spec: {claimRef: {namespace: $ns, name: data}}
    until: pod/web Ready=True
    look: the Pod is bound once the volume is there

volume-filters:
  placed: true
  steps:
  - {create: persistentvolume/$ns-affine, spec: {nodeAffinity: *second}}
  - {create: persistentvolume/$ns-zonal, labels: {topology.kubernetes.io/zone: zone-c}}
  - {create: persistentvolumeclaim/affine, spec: {volumeName: $ns-affine}}
  - {create: persistentvolumeclaim/zonal, spec: {volumeName: $ns-zonal}, until: persistentvolumeclaim/* 2 phase=Bound}
  - {create: pod/no-claim, claim: absent}
  - {create: pod/wrong-node, claim: affine, pod: *first}
  - {create: pod/wrong-zone, claim: zonal, pod: *first}
  - {create: pod/follows, claim: zonal, until: pod/* 3 PodScheduled=False; pod/follows Ready=True, look: each has its message}

# The Pods' image is missing, since only one side has a kubelet that waits for a disk.
multi-attach:
  placed: true
  steps:
  - {create: persistentvolume/$ns-a, spec: {nfs: null, csi: {driver: other.example.test, volumeHandle: $ns}}, until: persistentvolume/* phase=Available}
  - *claim
  - {create: pod/first, claim: data, image: "server:broken", pod: *first, until: event/first.* reason=SuccessfulAttachVolume, look: attached}
  - create: pod/second
    claim: data
    image: server:broken
    pod: {nodeSelector: {kubernetes.io/hostname: node-2}}
    until: event/second.* reason=FailedAttachVolume
    look: one node at a time
  - {delete: pod/first, until: event/second.* reason=SuccessfulAttachVolume, look: the disk moves}

read-write-once-pod:
  steps:
  - {create: persistentvolume/$ns-a, spec: {accessModes: [ReadWriteOncePod]}, until: persistentvolume/* phase=Available}
  - {create: persistentvolumeclaim/data, spec: {accessModes: [ReadWriteOncePod]}, until: persistentvolumeclaim/data phase=Bound}
  - {create: pod/first, claim: data, until: pod/first Ready=True}
  - {create: pod/second, claim: data, until: pod/second PodScheduled=False, look: one Pod at a time}

ephemeral-volume:
  steps:
  - *volume
  - create: pod/web
    pod: &scratch {volumes: [{name: scratch, ephemeral: {volumeClaimTemplate: {spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}]}
    until: pod/web Ready=True
  - {create: persistentvolumeclaim/other-scratch, until: event/other-scratch.*}
  - {create: pod/other, pod: *scratch, until: pod/other PodScheduled=False, look: a Pod uses only a claim that it owns}
  - {delete: pod/web, until: persistentvolume/* phase=Released, look: which goes with it}

default-class:
  plane: nodes
  steps:
  - {create: persistentvolumeclaim/early, spec: {storageClassName: null}}
  - {create: persistentvolumeclaim/refuses, spec: {storageClassName: ""}, until: event/* 2, look: no class}
  - create: storageclass/$ns
    metadata: {annotations: {storageclass.kubernetes.io/is-default-class: "true"}}
    with: {provisioner: other.example.test}
    until: event/* reason=ExternalProvisioning
    look: a new default reaches the claim that named none

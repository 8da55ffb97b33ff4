.web: &web {create: deployment/web, spec: {replicas: 2}, until: deployment/web availableReplicas=2, look: at first}
.hold: &hold {finalizers: [example.test/hold]}
.free: &free {finalizers: null}

cascade-background:
  steps:
  - {create: deployment/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}, until: deployment/web availableReplicas=1, look: at first}
  - {delete: deployment/web, cascade: Background, until: pod/* deleting, look: the owners go first}

cascade-foreground:
  steps:
  - {create: deployment/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 20}, until: deployment/web availableReplicas=1, look: at first}
  - {delete: deployment/web, cascade: Foreground, until: pod/* deleting, look: the owners wait}
  - {until: deployment/web 0, look: all gone}

# No Deployment is listed, and yet deleted Pods come back.
cascade-orphan:
  steps:
  - *web
  - {delete: deployment/web, cascade: Orphan, until: deployment/web 0}
  - {delete: pod/*, only: 1, until: pod/* 2; pod/* 2 !deleting Ready=True, look: the set goes on}
  - {create: deployment/web, spec: {replicas: 2}, until: deployment/web availableReplicas=2, look: a new Deployment adopts it}

orphaned-ordinals:
  steps:
  - {create: statefulset/db, spec: {replicas: 2}, until: statefulset/db availableReplicas=2}
  - {delete: statefulset/db, cascade: Orphan, until: statefulset/db 0, look: Pods and revision stay}
  - {create: statefulset/db, until: pod/* 1, look: a smaller set adopts them}

several-owners:
  steps:
  - {create: configmap/a configmap/b}
  - {create: configmap/shared, owners: [configmap/a, configmap/b block]}
  - {create: configmap/lost, owners: [configmap/never], until: configmap/lost 0}
  - {create: configmap/half, owners: [configmap/never, configmap/a], look: an owner that never was}
  - {delete: configmap/b, cascade: Foreground, until: configmap/b 0, look: one owner is enough}
  - {delete: configmap/a, until: configmap/shared 0, look: none is not}

blocking-dependents:
  steps:
  - {create: configmap/blocked configmap/unblocked}
  - {create: configmap/blocker, metadata: *hold, owners: [configmap/blocked block]}
  - {create: configmap/straggler, metadata: *hold, owners: [configmap/unblocked], look: at first}
  - {delete: configmap/blocked configmap/unblocked, cascade: Foreground, until: configmap/unblocked 0, look: only blockOwnerDeletion holds an owner}
  - {delete: configmap/blocked, cascade: Background, look: a second delete changes its mind}

owners-in-a-circle:
  steps:
  - {create: configmap/a}
  - {create: configmap/b, owners: [configmap/a block]}
  - {patch: configmap/a, owners: [configmap/b block], look: each keeps the other}
  - {delete: configmap/a, cascade: Foreground, quiet: 6s, look: and neither waits for ever}

held-owner:
  steps:
  - {create: configmap/owner, metadata: *hold}
  - {create: configmap/child, owners: [configmap/owner block]}
  - {delete: configmap/owner, look: dependents stay while a finalizer holds their owner}
  - {patch: configmap/owner, metadata: {finalizers: [example.test/more]}, refusable: true}
  - {patch: configmap/owner, metadata: *free, until: configmap/child 0, look: both gone}

finalizer-chooses-the-cascade:
  steps:
  - {create: configmap/top}
  - {create: configmap/middle, metadata: {finalizers: [orphan]}, owners: [configmap/top]}
  - {create: configmap/bottom, owners: [configmap/middle], look: at first}
  - {delete: configmap/top, until: configmap/middle 0, look: the collector honours an orphan finalizer}
  - {create: configmap/plain configmap/overruled, metadata: {finalizers: [orphan]}}
  - {create: configmap/kept, owners: [configmap/plain]}
  - {create: configmap/taken, owners: [configmap/overruled], look: two more}
  - {delete: configmap/plain}
  - {delete: configmap/overruled, cascade: Background, look: so does a delete that names no cascade}

owners-across-scopes:
  steps:
  - {create: configmap/owner}
  - {create: priorityclass/$ns-owner, with: {value: 1}}
  - {create: priorityclass/$ns-child, with: {value: 2}, owners: [configmap/owner]}
  - {create: configmap/child, owners: [priorityclass/$ns-owner], look: at first}
  - {delete: configmap/owner priorityclass/$ns-owner, until: configmap/child 0, look: an object with no namespace has no owner in one}

finalizer-on-a-pod:
  steps:
  - {create: replicaset/web, spec: {template: {metadata: *hold}}, until: replicaset/web readyReplicas=1}
  - {create: pod/unbound, metadata: *hold, pod: {schedulingGates: [{name: wait}]}}
  - {delete: pod/*, until: pod/web-* phase=Succeeded; pod/unbound phase=Failed; replicaset/web readyReplicas=1, look: both end and stay}

namespace-deletion:
  steps:
  - {create: deployment/web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 25}, until: deployment/web availableReplicas=1}
  - {create: configmap/settings, look: at first}
  - {delete: namespace/$ns}
  - {until: pod/* deleting, takes: [4s, 30s], look: Pods go before all else}
  - {create: configmap/late, refusable: true}
  - {until: namespace/$ns 0, look: gone}

namespace-held-by-a-finalizer:
  steps:
  - {create: configmap/held, metadata: *hold}
  - {create: persistentvolumeclaim/held, metadata: *hold}
  - {delete: namespace/$ns, until: namespace/$ns NamespaceFinalizersRemaining=True; persistentvolumeclaim/held !finalizers=kubernetes.io/pvc-protection, quiet: 10s, look: its conditions say what is left}
  - {patch: configmap/held persistentvolumeclaim/held, metadata: *free, until: namespace/$ns 0, look: gone}

namespace-furniture:
  steps:
  - {delete: serviceaccount/default configmap/kube-root-ca.crt, until: serviceaccount/default; configmap/kube-root-ca.crt, look: both come back}

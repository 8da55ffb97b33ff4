# Nodes, Namespaces, Events, Leases, plain data and RBAC.
.anchors:
- &no {apiVersion: v1, kind: Node, metadata: {name: extra}}
- &node {create: *no}
- &ns {apiVersion: v1, kind: Namespace}
- &e {apiVersion: v1, kind: Event, metadata: {name: e}}
- &l {apiVersion: coordination.k8s.io/v1, kind: Lease, metadata: {name: l}}
- &cm {apiVersion: v1, kind: ConfigMap, metadata: {name: c}}
- &s {apiVersion: v1, kind: Secret, metadata: {name: s}}
- &sa {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}}
- &r {apiVersion: rbac.authorization.k8s.io/v1, kind: Role, metadata: {name: "app:Reader"}}
- &cr {<<: *r, kind: ClusterRole}
- &rb {<<: *r, kind: RoleBinding, roleRef: {kind: ClusterRole, name: view}}
- &crb {<<: *rb, kind: ClusterRoleBinding}
- &t {table: true}

node: [*node, *t, {patch: {metadata: {labels: {node-role.kubernetes.io/worker: "", kubernetes.io/role: edge}}, spec: {unschedulable: true}}}, {status: {addresses: [{type: InternalIP, address: 192.0.2.1}], conditions: [{type: Ready, status: "False"}], nodeInfo: {osImage: Linux}}}, *t, {all: true, path: "?fieldSelector=spec.unschedulable=true"}]
node-sized: {create: {<<: *no, status: {capacity: {cpu: 2, memory: 100u}}}}
node-negative: {create: {<<: *no, status: {capacity: {cpu: -2}}}}
node-taints: {create: {<<: *no, spec: {taints: [{key: "a b", value: "c d", effect: noschedule}, {key: a}]}}}
node-taint-twice: {create: {<<: *no, spec: {taints: [{key: a, effect: NoSchedule}, {key: a, value: b, effect: NoSchedule}]}}}
node-ranges: [*node, {patch: {spec: {podCIDR: 10.244.9.0/24, providerID: a}}}, {patch: {spec: {podCIDR: 10.244.8.0/24, providerID: b}}}]
node-range-bad: {create: {<<: *no, spec: {podCIDR: x}}}
node-status-bad: [*node, {status: {allocatable: {cpu: -1}, addresses: [{type: Hostname, address: a}, {type: Hostname, address: a}]}}]

namespace: [{create: {<<: *ns, metadata: {generateName: generated-}}}, *t, {status: {phase: Terminating}}, {merge: {spec: {finalizers: []}, metadata: {labels: null}}}, {delete: {}}, *t, {delete: {}}, {status: {phase: Active}}]
namespace-name: {create: {<<: *ns, metadata: {name: my.team}}}
namespace-name-with-space: {create: {<<: *ns, metadata: {name: my team}}}
namespace-finalizer: {create: {<<: *ns, metadata: {generateName: generated-}, spec: {finalizers: [example.com/a]}}}
namespace-finalizer-bad: {create: {<<: *ns, metadata: {name: a}, spec: {finalizers: [a]}}}
namespace-immortal: [{create: {<<: *ns, metadata: {name: kube-system}}}, {delete: {}}, {all: true, path: "?fieldSelector=status.phase=Lost"}]

event-misplaced: {create: {<<: *e, involvedObject: {kind: Pod, name: p, namespace: other}}}
event-of-nothing: {create: *e}
event-incomplete: {create: {<<: *e, eventTime: "2020-01-01T00:00:00.000000Z", involvedObject: {namespace: other}}}
event:
- create: {<<: *e, eventTime: "2020-01-01T00:00:00.000000Z", involvedObject: {kind: Pod, name: p, namespace: a}, reportingComponent: a, reportingInstance: b, action: c, reason: D, type: Normal, message: m}
- {all: true, path: "?fieldSelector=involvedObject.name=p,reason=D,type=Normal,source=a"}
- {all: true, path: "?fieldSelector=involvedObject.kind=Node"}
event-v1: {create: {<<: *e, apiVersion: events.k8s.io/v1, eventTime: "2020-01-01T00:00:00.000000Z", regarding: {kind: Pod, name: p, namespace: a}, reportingController: a, reportingInstance: b, action: c, reason: D, type: Normal, note: m}}
lease: [{create: {<<: *l, spec: {holderIdentity: me}}}, *t]
lease-bad: {create: {<<: *l, spec: {leaseDurationSeconds: 0, leaseTransitions: -1}}}

config: [{create: {<<: *cm, data: {a.b: c}, binaryData: {d: ZQ==}}}, *t]
config-key: {create: {<<: *cm, data: {conf/app.ini: c}, binaryData: {..: ZQ==}}}
config-key-twice: {create: {<<: *cm, data: {a: c}, binaryData: {a: ZQ==}}}
config-immutable: [{create: {<<: *cm, immutable: true, data: {a: b}}}, {patch: {metadata: {labels: {a: b}}}}, {patch: {immutable: false, data: {a: c}, binaryData: {d: ZQ==}}}]
config-finalizer: {create: {<<: *cm, metadata: {name: c, finalizers: [mine]}}}
secret: [{create: {<<: *s, data: {a: YQ==, b: YQ==}, stringData: {b: text}}}, *t, {patch: {stringData: {c: more}}}, {patch: {type: example.com/other}}, {all: true, path: "?fieldSelector=type=Opaque"}]
secret-key: {create: {<<: *s, stringData: {"a b": c}}}
secret-immutable: [{create: {<<: *s, immutable: true, stringData: {a: b}}}, {patch: {stringData: {a: b}}}, {patch: {stringData: {a: c}}}]
secret-tls-empty: {create: {<<: *s, type: kubernetes.io/tls}}
secret-tls-not-pem: {create: {<<: *s, type: kubernetes.io/tls, stringData: {tls.crt: a, tls.key: b}}}
secret-docker-empty: {create: {<<: *s, type: kubernetes.io/dockerconfigjson}}
secret-docker-not-json: {create: {<<: *s, type: kubernetes.io/dockercfg, stringData: {.dockercfg: a}}}
secret-basic-empty: {create: {<<: *s, type: kubernetes.io/basic-auth}}
secret-basic: {create: {<<: *s, type: kubernetes.io/basic-auth, stringData: {username: a}}}
secret-ssh-empty: {create: {<<: *s, type: kubernetes.io/ssh-auth}}
secret-token-unnamed: {create: {<<: *s, type: kubernetes.io/service-account-token}}
account: [{create: {<<: *sa, secrets: [{name: a, namespace: b}], imagePullSecrets: [{name: c}]}}, *t]
account-enforcing: [{create: {<<: *sa, metadata: {name: robot, annotations: {kubernetes.io/enforce-mountable-secrets: "true"}}}}, {patch: {automountServiceAccountToken: false}}]

role: [{create: {<<: *r, rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]}}, *t]
role-name: {create: {<<: *r, metadata: {name: a/b}}}
role-rules: {create: {<<: *r, rules: [{}, {nonResourceURLs: [/healthz], resources: [pods], verbs: [get]}]}}
cluster-role: [{create: {<<: *cr, rules: [{nonResourceURLs: [/healthz], verbs: [get]}]}}, *t]
cluster-role-aggregation: {create: {<<: *cr, aggregationRule: {}}}
binding: [{create: {<<: *rb, subjects: [{kind: User, name: a}, {kind: User, name: b}, {kind: Group, name: c}, {kind: ServiceAccount, name: d}]}}, *t, {patch: {roleRef: {name: edit}}}]
binding-no-role: {create: {<<: *rb, roleRef: {apiGroup: rbac.authorization.k8s.io/v1}}}
binding-subjects: {create: {<<: *rb, subjects: [{kind: user}, {kind: User, name: a, apiGroup: v1}, {kind: ServiceAccount, name: A, apiGroup: rbac.authorization.k8s.io}]}}
cluster-binding: [{create: {<<: *crb, subjects: [{kind: ServiceAccount, name: d, namespace: e}]}}, *t]
cluster-binding-of-role: {create: {<<: *crb, roleRef: {kind: Role, name: a}, subjects: [{kind: ServiceAccount, name: d}]}}

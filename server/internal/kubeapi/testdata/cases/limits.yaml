.pod: &pod {apiVersion: v1, kind: Pod, metadata: {name: web}}
.container: &c {name: web, image: "nginx:1.27"}
.limits: &limits {apiVersion: v1, kind: LimitRange, metadata: {name: limits}}
.quota: &quota {apiVersion: v1, kind: ResourceQuota, metadata: {name: team}}
.claim: &claim {apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data}}
.service: &service {apiVersion: v1, kind: Service, metadata: {name: web}}

# LimitRange
limits-defaults: {create: {<<: *limits, spec: {limits: [{type: Container, max: {cpu: 1}, min: {memory: 1Mi}}, {type: Pod, max: {cpu: 2}}]}}}
limits-types: {create: {<<: *limits, spec: {limits: [{type: container}, {type: Pod}, {type: Pod}, {type: ""}]}}}
limits-pod-defaults: {create: {<<: *limits, spec: {limits: [{type: Pod, default: {cpu: 1}, defaultRequest: {cpu: 1}}]}}}
limits-claim-without-size: {create: {<<: *limits, spec: {limits: [{type: PersistentVolumeClaim}]}}}
limits-unknown-resource: {create: {<<: *limits, spec: {limits: [{type: Container, min: {gpu: 1}}]}}}
limits-min-above-max: {create: {<<: *limits, spec: {limits: [{type: Container, min: {cpu: 2}, max: {cpu: 1}}]}}}
limits-default-above-max: {create: {<<: *limits, spec: {limits: [{type: Container, default: {cpu: 2}, defaultRequest: {cpu: 3}, max: {cpu: 1}}]}}}
limits-ratio-small: {create: {<<: *limits, spec: {limits: [{type: Container, maxLimitRequestRatio: {cpu: 500m}}]}}}
limits-ratio-large: {create: {<<: *limits, spec: {limits: [{type: Container, min: {cpu: 1}, max: {cpu: 2}, maxLimitRequestRatio: {cpu: 3}}]}}}
limits-gpu: {create: {<<: *limits, spec: {limits: [{type: Container, default: {nvidia.com/gpu: 2}, defaultRequest: {nvidia.com/gpu: 1}}]}}}
limits-fill:
- create: {<<: *limits, spec: {limits: [{type: Container, default: {cpu: 1, memory: 1Gi}, defaultRequest: {cpu: 100m}}]}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {initContainers: [{name: i, image: a}], containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 2}}}]}}
- create: {<<: *pod, metadata: {name: c}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 2, memory: 1Mi}}}]}}
limits-container:
- create: {<<: *limits, spec: {limits: [{type: Container, min: {cpu: 100m}, max: {cpu: 1}, maxLimitRequestRatio: {cpu: 2}}]}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 50m}}}]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [{<<: *c, resources: {requests: {cpu: 300m}}}]}}
- create: {<<: *pod, metadata: {name: c}, spec: {containers: [{<<: *c, resources: {requests: {cpu: 0}}}]}}
- create: {<<: *pod, metadata: {name: d}, spec: {containers: [{<<: *c, resources: {requests: {cpu: 500m}}}]}}
limits-pod:
- create: {<<: *limits, spec: {limits: [{type: Pod, min: {memory: 1Mi}, max: {cpu: 1}, maxLimitRequestRatio: {memory: 2}}]}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {initContainers: [{name: i, image: a, restartPolicy: Always, resources: {limits: {cpu: 600m}}}], containers: [{<<: *c, resources: {requests: {memory: 1Mi}, limits: {cpu: 600m}}}]}}
limits-claim:
- create: {<<: *limits, spec: {limits: [{type: PersistentVolumeClaim, min: {storage: 1Gi}, max: {storage: 2Gi}}]}}
- table: true
- create: {<<: *claim, metadata: {name: a}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 500Mi}}}}
- create: {<<: *claim, metadata: {name: b}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 3Gi}}}}
- create: {<<: *claim, metadata: {name: c}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}

# ResourceQuota
quota-unknown-resource: {create: {<<: *quota, spec: {hard: {deployments: 1}}}}
quota-storage: {create: {<<: *quota, spec: {hard: {storage: 1Gi}}}}
quota-negative: {create: {<<: *quota, spec: {hard: {cpu: -1}}}}
quota-fraction: {create: {<<: *quota, spec: {hard: {pods: 1.5}}}}
quota-count-fraction: {create: {<<: *quota, spec: {hard: {count/pods: 1.5}}}}
quota-requests-above-limits: {create: {<<: *quota, spec: {hard: {cpu: 2, limits.cpu: 1, requests.memory: 2Gi, limits.memory: 1Gi}}}}
quota-scope-unknown: {create: {<<: *quota, spec: {hard: {pods: 1}, scopes: [besteffort]}}}
quota-scope-unfit: {create: {<<: *quota, spec: {hard: {cpu: 1}, scopes: [BestEffort]}}}
quota-scopes-conflict: {create: {<<: *quota, spec: {hard: {pods: 1}, scopes: [Terminating, NotTerminating]}}}
quota-selector-wrong: {create: {<<: *quota, spec: {hard: {pods: 1}, scopeSelector: {matchExpressions: [{scopeName: a, operator: Is}, {scopeName: BestEffort, operator: In}, {scopeName: NotBestEffort, operator: Exists, values: [a]}]}}}}
quota-selector-unfit: {create: {<<: *quota, spec: {hard: {services: 1}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: Exists}]}}}}
quota-update:
- create: {<<: *quota, spec: {hard: {pods: 1}}}
- merge: {spec: {scopes: [BestEffort]}}
- merge: {spec: {hard: {cpu: 2, limits.cpu: 1}}}
- status: {used: {pods: -1}}
quota-not-yet-counted:
- create: {<<: *quota, spec: {hard: {pods: 0}}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {containers: [*c]}}
quota-use-unknown:
- create: {<<: *quota, spec: {hard: {pods: 1, count/pods: 1, secrets: 1}}}
- status: {hard: {pods: 1, count/pods: 1, secrets: 1}, used: {pods: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {containers: [*c]}}
quota-compute:
- create: {<<: *quota, spec: {hard: {cpu: 1, limits.memory: 1Gi, requests.nvidia.com/gpu: 1}}}
- status: {hard: {cpu: 1, limits.memory: 1Gi, requests.nvidia.com/gpu: 1}, used: {cpu: 0, limits.memory: 0, requests.nvidia.com/gpu: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {initContainers: [{name: i, image: a}], containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 600m, memory: 600Mi}}}]}}
- create: {<<: *pod, metadata: {name: c}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 600m, memory: 600Mi, nvidia.com/gpu: 2}}}]}}
- create: {<<: *pod, metadata: {name: d}, spec: {containers: [{<<: *c, resources: {limits: {cpu: 400m, memory: 1Mi}}}]}}
- patch: {metadata: {labels: {a: b}}}
- create: {<<: *quota, spec: {}}
- table: true
quota-pod-level:
- create: {<<: *quota, spec: {hard: {requests.cpu: 1}}}
- status: {hard: {requests.cpu: 1}, used: {requests.cpu: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {resources: {requests: {cpu: 2}}, containers: [*c]}}
quota-counts:
- create: {<<: *quota, spec: {hard: {configmaps: 1, count/deployments.apps: 0}}}
- status: {hard: {configmaps: 1, count/deployments.apps: 0}, used: {configmaps: 0, count/deployments.apps: 0}}
- table: true
- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: a}}
- create: {apiVersion: v1, kind: ConfigMap, metadata: {name: b}}
- create: {apiVersion: apps/v1, kind: Deployment, metadata: {name: a}, spec: {selector: {matchLabels: {a: b}}, template: {metadata: {labels: {a: b}}, spec: {containers: [*c]}}}}
quota-services:
- create: {<<: *quota, spec: {hard: {services: 2, services.nodeports: 1, services.loadbalancers: 0}}}
- status: {hard: {services: 2, services.nodeports: 1, services.loadbalancers: 0}, used: {services: 0, services.nodeports: 0, services.loadbalancers: 0}}
- table: true
- create: {<<: *service, spec: {type: LoadBalancer, ports: [{name: a, port: 80}, {name: b, port: 81}]}}
- create: {<<: *service, spec: {ports: [{port: 80}]}}
- merge: {spec: {type: NodePort}}
- merge: {spec: {type: LoadBalancer}}
- create: {<<: *quota, spec: {}}
- table: true
quota-claims:
- create: {<<: *quota, spec: {hard: {requests.storage: 3Gi, persistentvolumeclaims: 5, fast.storageclass.storage.k8s.io/persistentvolumeclaims: 1}}}
- status: {hard: {requests.storage: 3Gi, persistentvolumeclaims: 5, fast.storageclass.storage.k8s.io/persistentvolumeclaims: 1}, used: {requests.storage: 0, persistentvolumeclaims: 0, fast.storageclass.storage.k8s.io/persistentvolumeclaims: 0}}
- table: true
- create: {<<: *claim, metadata: {name: a}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
- create: {<<: *claim, metadata: {name: b}, spec: {storageClassName: fast, accessModes: [ReadWriteOnce], resources: {requests: {storage: 2Gi}}}}
quota-best-effort:
- create: {<<: *quota, spec: {hard: {pods: 0}, scopes: [BestEffort]}}
- status: {hard: {pods: 0}, used: {pods: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [{<<: *c, resources: {requests: {cpu: 1}}}]}}
quota-terminating:
- create: {<<: *quota, spec: {hard: {pods: 0}, scopes: [Terminating]}}
- status: {hard: {pods: 0}, used: {pods: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {activeDeadlineSeconds: 5, containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {schedulerName: none, containers: [*c]}}
- patch: {spec: {activeDeadlineSeconds: 5}}
quota-priority:
- create: {<<: *quota, spec: {hard: {pods: 0}, scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [system-node-critical]}]}}}
- status: {hard: {pods: 0}, used: {pods: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {priorityClassName: system-node-critical, containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [*c]}}
quota-cross-namespace:
- create: {<<: *quota, spec: {hard: {pods: 0}, scopes: [CrossNamespacePodAffinity]}}
- status: {hard: {pods: 0}, used: {pods: 0}}
- table: true
- create: {<<: *pod, metadata: {name: a}, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}, namespaces: [b]}]}}, containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {containers: [*c]}}

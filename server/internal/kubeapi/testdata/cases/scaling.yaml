# HorizontalPodAutoscalers and PodDisruptionBudgets.
.anchors:
- &h {apiVersion: autoscaling/v2, kind: HorizontalPodAutoscaler, metadata: {name: web}}
- &h1 {<<: *h, apiVersion: autoscaling/v1}
- &web {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 5}
- &average {type: AverageValue, averageValue: 100m}
- &memory {type: Resource, resource: {name: memory, target: *average}}
- &container {type: ContainerResource, containerResource: {name: cpu, container: a, target: {type: Utilization, averageUtilization: 50}}}
- &pods {type: Pods, pods: {metric: {name: rps}, target: *average}}
- &object {type: Object, object: {describedObject: {kind: Service, name: a}, metric: {name: rps}, target: {type: Value, value: 2k}}}
- &external {type: External, external: {metric: {name: queue}, target: *average}}
- &b {apiVersion: policy/v1, kind: PodDisruptionBudget, metadata: {name: web}}
- &t {table: true}

autoscaler: [{create: {<<: *h, spec: *web}}, *t, {patch: {spec: {maxReplicas: 6}}}, {status: {currentReplicas: 2, currentMetrics: [{type: Resource, resource: {name: cpu, current: {averageUtilization: 12, averageValue: 1m}}}]}}, *t]
autoscaler-empty: {create: *h}
autoscaler-zero: {create: {<<: *h, spec: {<<: *web, minReplicas: 0}}}
autoscaler-no-api-version: {create: {<<: *h, spec: {<<: *web, scaleTargetRef: {kind: Deployment, name: web}}}}
autoscaler-core-api-version: {create: {<<: *h, spec: {<<: *web, scaleTargetRef: {apiVersion: v1, kind: Deployment, name: deploy/web}}}}
autoscaler-odd-api-version: {create: {<<: *h, spec: {<<: *web, scaleTargetRef: {apiVersion: a/b/c, kind: Deployment, name: web}}}}
autoscaler-status-negative: [{create: {<<: *h, spec: *web}}, {status: {currentReplicas: -1, desiredReplicas: -1}}]
metrics-of-resources: [{create: {<<: *h, spec: {<<: *web, metrics: [*memory, *container, *pods]}}}, *t, {status: {currentMetrics: [{type: Pods}, {type: ContainerResource, containerResource: {current: {}}}]}}, *t]
metrics-custom: [{create: {<<: *h, spec: {<<: *web, metrics: [*pods, *object]}}}, *t, {status: {currentMetrics: [{type: Pods, pods: {current: {averageValue: 3}}}]}}, *t]
metrics-external: [{create: {<<: *h, spec: {<<: *web, metrics: [*external]}}}, *t]
metric-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{}]}}}
metric-type-misspelt: {create: {<<: *h, spec: {<<: *web, metrics: [{<<: *memory, type: resource}]}}}
metric-source-missing: {create: {<<: *h, spec: {<<: *web, metrics: [{<<: *memory, type: Pods}]}}}
metric-two-sources: {create: {<<: *h, spec: {<<: *web, metrics: [{<<: [*memory, *pods]}]}}}
metric-resource-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{type: Resource, resource: {}}]}}}
metric-resource-both: {create: {<<: *h, spec: {<<: *web, metrics: [{type: Resource, resource: {name: cpu, target: {type: utilization, averageUtilization: 0, averageValue: 0}}}]}}}
metric-container-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{type: ContainerResource, containerResource: {}}]}}}
metric-pods-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{type: Pods, pods: {}}]}}}
metric-object-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{type: Object, object: {}}]}}}
metric-external-empty: {create: {<<: *h, spec: {<<: *web, metrics: [{type: External, external: {}}]}}}
metric-external-both: {create: {<<: *h, spec: {<<: *web, metrics: [{type: External, external: {metric: {name: a/b}, target: {<<: *average, value: -1}}}]}}}
behavior: {create: {<<: *h, spec: {<<: *web, behavior: {scaleDown: {stabilizationWindowSeconds: 60, tolerance: 50m}}}}}
behavior-bad: {create: {<<: *h, spec: {<<: *web, behavior: {scaleUp: {policies: [], selectPolicy: max}, scaleDown: {stabilizationWindowSeconds: 4000, policies: [{type: pods}, {type: Pods, value: 1, periodSeconds: 2000}]}}}}}
v1: [{create: {<<: *h1, spec: {<<: *web, targetCPUUtilizationPercentage: 50}}}, *t, {patch: {spec: {targetCPUUtilizationPercentage: 60}}}, {status: {currentReplicas: 2}}]
v1-default: [{create: {<<: *h1, spec: *web}}, *t]
v1-zero: {create: {<<: *h1, spec: {<<: *web, targetCPUUtilizationPercentage: 0}}}
v1-of-v2: [{create: {<<: *h, spec: {<<: *web, metrics: [*memory, *container, *pods, *object, *external], behavior: {}}}}, {create: {<<: *h1, spec: *web}}, {patch: {spec: {maxReplicas: 9}}}, {create: {<<: *h, spec: *web}}, {get: true}]

budget: [{create: {<<: *b, spec: {maxUnavailable: 25%, selector: {}}}}, *t, {merge: {spec: {maxUnavailable: null, minAvailable: 2}}}, {status: {disruptionsAllowed: 1}}, *t]
budget-empty: [{create: *b}, *t]
budget-both: {create: {<<: *b, spec: {minAvailable: 50%, maxUnavailable: -1, unhealthyPodEvictionPolicy: Always}}}
budget-quoted: {create: {<<: *b, spec: {minAvailable: "2"}}}
budget-over: {create: {<<: *b, spec: {minAvailable: 120%}}}
budget-selector: {create: {<<: *b, spec: {selector: {matchExpressions: [{key: a, operator: Equals}]}}}}
budget-name: {create: {<<: *b, metadata: {name: My_Budget}}}
budget-status-negative: [{create: *b}, {status: {disruptionsAllowed: -1, currentHealthy: -1, desiredHealthy: -1, expectedPods: -1}}]

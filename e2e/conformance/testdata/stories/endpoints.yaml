.web: &web {app: web}

ready-serving-terminating:
  steps:
  - {create: service/web, until: endpointslice/*; endpoints/web, look: an empty slice}
  - {create: pod/well pod/leaving pod/failing, labels: *web, image: "stubborn:v1", pod: {terminationGracePeriodSeconds: 600}}
  - {create: pod/sick, labels: *web, image: "unready:v1"}
  - {create: pod/done, labels: *web, image: "succeeds:v1", pod: {restartPolicy: Never}}
  - {create: pod/unbound, labels: *web, pod: {schedulingGates: [{name: wait}]}, until: pod/* 3 Ready=True; pod/done phase=Succeeded; pod/sick phase=Running, look: four are listed}
  - {delete: pod/leaving pod/failing}
  - {unready: pod/failing, until: pod/failing Ready=False, look: two terminate}
  - {patch: service/web, spec: {publishNotReadyAddresses: true}, look: all count as ready}

named-ports:
  steps:
  - {create: pod/old, labels: *web, container: {ports: [{name: http, containerPort: 8080}]}}
  - {create: pod/new, labels: *web, container: {ports: [{name: http, containerPort: 9090}]}}
  - {create: pod/without, labels: *web, until: pod/* 3 Ready=True}
  - {create: service/web, spec: {ports: [{port: 80, targetPort: http}]}, until: endpointslice/* 3, look: a slice for each number}
  - {delete: pod/old pod/without, until: endpointslice/* 1, look: empty slices go}

headless-service:
  steps:
  - {create: statefulset/db, spec: {replicas: 2}, until: statefulset/db availableReplicas=2}
  - {create: service/db, labels: {team: data}, spec: {clusterIP: None, ports: null}}
  - {create: service/other, spec: {selector: {app: db}}, until: endpointslice/* 2, look: hostnames only under the set's own Service}
  - {delete: service/db, until: endpointslice/* 1, look: slices go with their Service}

service-changes-its-selector:
  steps:
  - {create: pod/blue pod/green, until: pod/* 2 Ready=True}
  - {create: service/web, spec: {selector: {app: blue}}, until: endpointslice/*, look: blue}
  - {patch: service/web, spec: {selector: {app: green}}, until: endpointslice/* name=green, look: green}
  - {delete: endpointslice/* endpoints/web, until: endpointslice/*, quiet: 6s, look: what is deleted comes back}
  - {patch: service/web, spec: {selector: null}, look: with no selector the old slices stay}

endpoints-by-hand:
  steps:
  - {create: service/outside, spec: {selector: null}}
  - {create: service/alias, spec: {type: ExternalName, externalName: example.test}, look: no slices}
  - create: endpoints/outside
    labels: {team: data}
    metadata: {annotations: {note: kept}}
    with: {subsets: [{addresses: [{ip: 192.0.2.1}], notReadyAddresses: [{ip: 192.0.2.2}], ports: [{port: 5432}]}]}
    until: endpointslice/*
    look: mirrored
  - {delete: service/outside, until: endpoints/outside 0; endpointslice/* 0, look: gone with the Service}

traffic-distribution:
  placed: true
  steps:
  - {create: pod/a, labels: *web, pod: {nodeName: node-1}}
  - {create: pod/b, labels: *web, pod: {nodeName: node-2}, image: "unready:v1", until: pod/* 2 phase=Running; pod/a Ready=True}
  - {create: service/web, spec: {trafficDistribution: PreferClose}, until: endpointslice/*, look: hints for zones}
  - {patch: service/web, spec: {trafficDistribution: PreferSameNode}, look: and for nodes}
  - {patch: service/web, spec: {trafficDistribution: null}, look: none}

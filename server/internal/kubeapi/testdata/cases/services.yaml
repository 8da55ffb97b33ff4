# Services and their endpoints.
.anchors:
- &s {apiVersion: v1, kind: Service, metadata: {name: web}}
- &web {selector: {app: web}, ports: [{port: 80}]}
- &np {<<: *web, type: NodePort}
- &lb {<<: *web, type: LoadBalancer}
- &plain {create: {<<: *s, spec: *web}}
- &nodeport {create: {<<: *s, spec: {<<: *np, ports: [{port: 80, nodePort: 30001}]}}}
- &balancer {create: {<<: *s, spec: *lb}}
- &local {create: {<<: *s, spec: {<<: *lb, externalTrafficPolicy: Local}}}
- &headless {create: {<<: *s, spec: {<<: *web, clusterIP: None}}}
- &external {create: {<<: *s, spec: {type: ExternalName, externalName: db.example.com.}}}
- &other {<<: *s, metadata: {name: other}}
- &t {table: true}
- &ep {apiVersion: v1, kind: Endpoints, metadata: {name: web}}
- &es {apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, metadata: {name: web}, addressType: IPv4}

cluster-ip: [*plain, *t]
node-port: [{create: {<<: *s, spec: *np}}, *t]
load-balancer: [*balancer, *t, {status: {loadBalancer: {ingress: [{ip: 192.0.2.9}, {hostname: a.example.com}]}}}, *t, {patch: {spec: {type: ClusterIP}}}]
local-balancer: [*local, {patch: {spec: {healthCheckNodePort: 30002}}}, {patch: {spec: {externalTrafficPolicy: Cluster}}}]
headless: [*headless, *t]
headless-bare: [{create: {<<: *s, spec: {clusterIP: None}}}, *t]
headless-ignored-fields: {create: {<<: *s, spec: {<<: *web, clusterIP: None, sessionAffinity: ClientIP, loadBalancerIP: 192.0.2.1, externalIPs: [192.0.2.2]}}}
headless-node-port: {create: {<<: *s, spec: {<<: *np, clusterIP: None}}}
headless-balancer: {create: {<<: *s, spec: {<<: *lb, clusterIP: None}}}
headless-lowercase: {create: {<<: *s, spec: {<<: *web, clusterIP: none}}}
external-name: [*external, *t]
external-name-missing: {create: {<<: *s, spec: {type: ExternalName}}}
external-name-url: {create: {<<: *s, spec: {type: ExternalName, externalName: "https://db.example.com"}}}
external-name-with-ip: {create: {<<: *s, spec: {type: ExternalName, externalName: a, clusterIP: 10.96.0.20, ipFamilies: [IPv4], ipFamilyPolicy: SingleStack}}}
external-name-ignored: {create: {<<: *s, spec: {<<: *web, externalName: a}}}
external-name-external-ips: {create: {<<: *s, spec: {type: ExternalName, externalName: a, externalIPs: [192.0.2.1]}}}
external-name-node-port: {create: {<<: *s, spec: {type: ExternalName, externalName: a, ports: [{port: 80, nodePort: 30001}]}}}
external-ips: [{create: {<<: *s, spec: {<<: *web, externalIPs: [192.0.2.1, 192.0.02.2]}}}, *t]
external-ips-bad: {create: {<<: *s, spec: {<<: *web, externalIPs: [localhost, 127.0.0.1, 0.0.0.0, 169.254.0.1, 224.0.0.1]}}}
no-spec: {create: *s}
name-with-dot: {create: {<<: *s, metadata: {name: a.b}, spec: *web}}
port-missing: {create: {<<: *s, spec: {ports: [{targetPort: 80}]}}}
port-empty: {create: {<<: *s, spec: {ports: [{name: a}]}}}
port-too-high: {create: {<<: *s, spec: {ports: [{port: 80800}]}}}
port-protocol: {create: {<<: *s, spec: {ports: [{port: 80, protocol: HTTP}]}}}
port-names: {create: {<<: *s, spec: {ports: [{name: HTTP, port: 80}, {name: a, port: 81}, {name: a, port: 82}, {port: 83}]}}}
port-twice: {create: {<<: *s, spec: {ports: [{name: a, port: 80}, {name: b, port: 80, targetPort: 81}]}}}
port-target-quoted: {create: {<<: *s, spec: {ports: [{port: 80, targetPort: "8080"}]}}}
port-target-long: {create: {<<: *s, spec: {ports: [{port: 80, targetPort: a_very-long-port-name}]}}}
port-app-protocol: {create: {<<: *s, spec: {ports: [{port: 80, appProtocol: "a b"}]}}}
selector-bad: {create: {<<: *s, spec: {<<: *web, selector: {app: "my app"}}}}
affinity: [{create: {<<: *s, spec: {<<: *web, sessionAffinity: ClientIP}}}, {patch: {spec: {sessionAffinity: None}}}]
affinity-bad: {create: {<<: *s, spec: {<<: *web, sessionAffinity: Cookie}}}
affinity-timeout: {create: {<<: *s, spec: {<<: *web, sessionAffinity: ClientIP, sessionAffinityConfig: {clientIP: {timeoutSeconds: 90000}}}}}
policies-bad: {create: {<<: *s, spec: {<<: *np, externalTrafficPolicy: local, internalTrafficPolicy: local, trafficDistribution: Near}}}
policy-not-external: {create: {<<: *s, spec: {<<: *web, externalTrafficPolicy: Local, healthCheckNodePort: 30001}}}
distribution: {create: {<<: *s, spec: {<<: *web, trafficDistribution: PreferSameNode}}}
topology-hints: {create: {<<: *s, metadata: {name: web, annotations: {service.kubernetes.io/topology-aware-hints: auto}}, spec: *web}}
balancer-fields-elsewhere: {create: {<<: *s, spec: {<<: *web, loadBalancerSourceRanges: [10.0.0.0/8], allocateLoadBalancerNodePorts: true, loadBalancerClass: a}}}
balancer-ranges-bad: {create: {<<: *s, spec: {<<: *lb, loadBalancerSourceRanges: [10.0.0.1], loadBalancerClass: "a b"}}}
balancer-ranges-odd: {create: {<<: *s, spec: {<<: *lb, loadBalancerSourceRanges: [10.0.0.1/8], loadBalancerIP: 192.0.2.1}}}
balancer-ip-not-an-ip: {create: {<<: *s, spec: {<<: *lb, loadBalancerIP: YOUR_IP}}}
balancer-no-node-ports: [{create: {<<: *s, spec: {<<: *lb, allocateLoadBalancerNodePorts: false}}}, {patch: {spec: {loadBalancerClass: a}}}]
balancer-health-port-range: {create: {<<: *s, spec: {<<: *lb, externalTrafficPolicy: Local, healthCheckNodePort: 80}}}
status-of-other-type: [*plain, {status: {loadBalancer: {ingress: [{ip: 192.0.2.9}]}}}]
status-bad: [*balancer, {status: {loadBalancer: {ingress: [{ip: x}, {hostname: 192.0.2.1}]}}}]
ip-chosen: [{create: {<<: *s, spec: {<<: *web, clusterIP: 10.96.0.50}}}, {create: {<<: *other, spec: {<<: *web, clusterIP: 10.96.0.50}}}]
ip-outside: {create: {<<: *s, spec: {<<: *web, clusterIP: 10.0.171.239}}}
ip-network: {create: {<<: *s, spec: {<<: *web, clusterIP: 10.96.0.0}}}
ip-of-kubernetes: {create: {<<: *s, spec: {<<: *web, clusterIP: 10.96.0.1}}}
ip-list-alone: {create: {<<: *s, spec: {<<: *web, clusterIPs: [10.96.0.50]}}}
ip-list-differs: {create: {<<: *s, spec: {<<: *web, clusterIP: 10.96.0.51, clusterIPs: [10.96.0.50, 10.96.0.52]}}}
ip-v6: {create: {<<: *s, spec: {<<: *web, clusterIP: "fd00::1"}}}
ip-wrong-family: {create: {<<: *s, spec: {<<: *web, clusterIP: "fd00::1", ipFamilies: [IPv4]}}}
family-v6: {create: {<<: *s, spec: {<<: *web, ipFamilies: [IPv6]}}}
family-both: {create: {<<: *s, spec: {<<: *web, ipFamilies: [IPv4, IPv6]}}}
family-prefer: {create: {<<: *s, spec: {<<: *web, ipFamilyPolicy: PreferDualStack}}}
family-prefer-both: {create: {<<: *s, spec: {<<: *web, ipFamilyPolicy: PreferDualStack, ipFamilies: [IPv6, IPv4]}}}
family-require: {create: {<<: *s, spec: {<<: *web, ipFamilyPolicy: RequireDualStack}}}
family-misspelt: {create: {<<: *s, spec: {<<: *web, ipFamilyPolicy: Dual, ipFamilies: [ipv4, ipv4]}}}
node-port-on-cluster-ip: {create: {<<: *s, spec: {ports: [{port: 80, nodePort: 30001}]}}}
node-port-freed: [*nodeport, {delete: {}}, {create: {<<: *other, spec: {<<: *np, ports: [{port: 80, nodePort: 30001}]}}}]
node-port-create-twice: [*nodeport, *nodeport]
node-port-twice: {create: {<<: *s, spec: {<<: *np, ports: [{name: a, port: 80, nodePort: 30001}, {name: b, port: 81, nodePort: 30001}]}}}
node-port-shared: [{create: {<<: *s, spec: {<<: *np, ports: [{name: a, port: 53}, {name: b, port: 53, protocol: UDP, nodePort: 30003}]}}}, *t, {patch: {metadata: {labels: {a: b}}}}]
node-port-apart: {create: {<<: *s, spec: {<<: *np, ports: [{name: a, port: 53, nodePort: 30004}, {name: b, port: 53, protocol: UDP, nodePort: 30003}]}}}
node-port-negative: {create: {<<: *s, spec: {<<: *np, ports: [{port: 80, nodePort: -1}]}}}
update-keeps-allocations: [*nodeport, {replace: {<<: *s, spec: {<<: *np, ports: [{port: 8080}]}}}]
update-moves-node-port: [*nodeport, {patch: {spec: {ports: [{port: 80, nodePort: 30002}]}}}, {create: {<<: *other, spec: {<<: *np, ports: [{port: 80, nodePort: 30001}]}}}, {patch: {spec: {ports: [{port: 80, nodePort: 30002}]}}}]
update-repeats-node-port: [*nodeport, {merge: {spec: {ports: [{name: a, port: 80, nodePort: 30001}, {name: b, port: 81, nodePort: 30001}]}}}]
update-adds-unnamed-port: [*plain, {patch: {spec: {ports: [{port: 81}]}}}]
update-to-node-port: [*plain, {patch: {spec: {type: NodePort}}}, {patch: {spec: {type: LoadBalancer}}}, {patch: {spec: {type: NodePort}}}]
update-to-cluster-ip: [*nodeport, {patch: {spec: {type: ClusterIP}}}]
update-local-to-cluster-ip: [*local, {patch: {spec: {type: ClusterIP}}}]
update-to-external-name: [*nodeport, {patch: {spec: {type: ExternalName, externalName: a}}}]
update-from-external-name: [*external, {patch: {spec: {type: ClusterIP, ports: [{port: 80}]}}}]
update-misspelt-type: [*plain, {patch: {spec: {type: nodeport}}}]
update-ip: [*plain, {patch: {spec: {clusterIP: 10.96.0.60}}}, {patch: {spec: {clusterIP: ""}}}]
update-headless: [*headless, {replace: {<<: *s, spec: *web}}, {patch: {spec: {type: NodePort}}}, {patch: {spec: {clusterIP: 10.96.0.60}}}]
update-family: [*plain, {patch: {spec: {ipFamilies: [IPv6]}}}, {patch: {spec: {ipFamilyPolicy: PreferDualStack}}}]
select-by-type: [*plain, {create: {<<: *other, spec: *np}}, {all: true, path: "?fieldSelector=spec.type=NodePort"}, {all: true, path: "?fieldSelector=spec.clusterIP=None"}]

endpoints: [{create: {<<: *ep, subsets: [{addresses: [{ip: 192.0.2.1}, {ip: 192.0.2.2}], ports: [{name: a, port: 80}, {name: b, port: 81}]}]}}, *t]
endpoints-empty: [{create: *ep}, *t]
endpoints-no-ports: [{create: {<<: *ep, subsets: [{addresses: [{ip: 192.0.2.1}]}]}}, *t]
endpoints-bad-address: {create: {<<: *ep, subsets: [{addresses: [{ip: db.example.com}, {ip: 127.0.0.1, hostname: A}]}]}}
endpoints-bad-ports: {create: {<<: *ep, subsets: [{ports: [{port: 0}, {name: A, port: 80, protocol: tcp}]}]}}
slice: [{create: {<<: *es, ports: [{port: 80}], endpoints: [{addresses: [192.0.2.1, 192.0.2.2]}, {addresses: [192.0.2.3, 192.0.2.4]}]}}, *t, {merge: {ports: [{name: a}]}}, *t, {merge: {metadata: {annotations: {a: b}}}}]
slice-empty: [{create: *es}, *t, {merge: {addressType: IPv6}}]
slice-no-type: {create: {<<: *es, addressType: ""}}
slice-wrong-type: {create: {<<: *es, addressType: ipv4}}
slice-names: {create: {<<: *es, addressType: FQDN, endpoints: [{addresses: [db.example.com]}]}}
slice-bad-addresses: {create: {<<: *es, endpoints: [{addresses: []}, {addresses: [x, "fd00::1", 127.0.0.1], hostname: A}]}}
slice-bad-ports: {create: {<<: *es, ports: [{port: 80}, {port: 99999, protocol: tcp}, {name: A}]}}

# Ingresses and NetworkPolicies.
.anchors:
- &i {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}}
- &b {service: {name: web, port: {number: 80}}}
- &root {path: /, pathType: Prefix, backend: *b}
- &http {paths: [*root]}
- &ingress {create: {<<: *i, spec: {defaultBackend: *b}}}
- &legacy {<<: *i, metadata: {name: web, annotations: {kubernetes.io/ingress.class: old}}}
- &ic {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: edge}, spec: {controller: example.com/edge}}
- &n {apiVersion: networking.k8s.io/v1, kind: NetworkPolicy, metadata: {name: deny}}
- &t {table: true}

ingress: [*ingress, *t, {patch: {spec: {ingressClassName: a, tls: [{hosts: [a.example.com]}], rules: [{host: a.example.com, http: *http}]}}}, {status: {loadBalancer: {ingress: [{ip: 192.0.2.1}]}}}, *t]
ingress-many-hosts: [{create: {<<: *i, spec: {rules: [{host: a}, {host: "*.b"}, {}, {host: c}, {host: d}]}}}, *t]
ingress-empty: {create: *i}
ingress-hosts: {create: {<<: *i, spec: {rules: [{host: 192.0.2.1}, {host: "a.com:80"}, {host: "*"}, {host: A.com}]}}}
ingress-no-paths: {create: {<<: *i, spec: {rules: [{http: {}}]}}}
ingress-path-type: {create: {<<: *i, spec: {rules: [{http: {paths: [{path: /, backend: *b}, {<<: *root, pathType: prefix}]}}]}}}
ingress-paths: {create: {<<: *i, spec: {rules: [{http: {paths: [{<<: *root, path: api}, {<<: *root, path: ""}, {<<: *root, path: /a//b/..}, {<<: *root, path: a, pathType: ImplementationSpecific}]}}]}}}
ingress-backend-empty: {create: {<<: *i, spec: {defaultBackend: {}}}}
ingress-backend-no-port: {create: {<<: *i, spec: {defaultBackend: {service: {name: Web}}}}}
ingress-backend-two-ports: {create: {<<: *i, spec: {defaultBackend: {service: {port: {name: a, number: 1}}}}}}
ingress-backend-port-name: {create: {<<: *i, spec: {defaultBackend: {service: {name: a, port: {name: "80"}}}}}}
ingress-backend-port-range: {create: {<<: *i, spec: {defaultBackend: {service: {name: a, port: {number: 99999}}}}}}
ingress-backend-both: {create: {<<: *i, spec: {defaultBackend: {<<: *b, resource: {kind: A, name: a}}}}}
ingress-backend-resource: {create: {<<: *i, spec: {defaultBackend: {resource: {apiGroup: A}}}}}
ingress-tls: {create: {<<: *i, spec: {defaultBackend: *b, ingressClassName: A, tls: [{hosts: [A], secretName: A}]}}}
ingress-annotated: [{create: {<<: *legacy, spec: {defaultBackend: *b}}}, {patch: {spec: {ingressClassName: new}}}]
ingress-two-classes: {create: {<<: *legacy, spec: {defaultBackend: *b, ingressClassName: new}}}
ingress-default-class: [{create: {<<: *ic, metadata: {name: edge, annotations: {ingressclass.kubernetes.io/is-default-class: "true"}}}}, *t, *t, *t, *ingress]
ingress-status-bad: [*ingress, {status: {loadBalancer: {ingress: [{ip: x}]}}}]
class: [{create: *ic}, {patch: {spec: {parameters: {apiGroup: example.com, kind: Edge, name: a}}}}, *t, {patch: {spec: {controller: example.com/other}}}]
class-no-controller: {create: {<<: *ic, spec: {}}}
class-bare-controller: {create: {<<: *ic, spec: {controller: nginx, parameters: {kind: A, name: a, scope: Namespace}}}}
class-parameters: {create: {<<: *ic, spec: {controller: a.io/b, parameters: {namespace: a}}}}

policy-empty: [{create: *n}, *t]
policy: [{create: {<<: *n, spec: {podSelector: {matchLabels: {a: b}}, egress: [{ports: [{port: 53}], to: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}]}]}}}, *t, {patch: {spec: {policyTypes: [Egress]}}}]
policy-types: {create: {<<: *n, spec: {policyTypes: [ingress]}}}
policy-three-types: {create: {<<: *n, spec: {policyTypes: [Ingress, Egress, Ingress]}}}
policy-ports: {create: {<<: *n, spec: {ingress: [{ports: [{port: "80", protocol: tcp}, {port: 0}, {port: 90, endPort: 80}, {port: a, endPort: 80}, {endPort: 80}]}]}}}
policy-peers: {create: {<<: *n, spec: {ingress: [{from: [{}, {podSelector: {}, ipBlock: {cidr: 10.0.0.0/8}}, {namespaceSelector: {matchLabels: {a: "*"}}}]}]}}}
policy-blocks: {create: {<<: *n, spec: {egress: [{to: [{ipBlock: {}}, {ipBlock: {cidr: 10.0.0.1}}, {ipBlock: {cidr: 10.0.0.0/8, except: [11.0.0.0/16, 10.0.0.0/8, x]}}]}]}}}
policy-host-bits: {create: {<<: *n, spec: {ingress: [{from: [{ipBlock: {cidr: 10.0.0.1/8}}]}]}}}

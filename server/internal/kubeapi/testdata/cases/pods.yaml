.pod: &pod {apiVersion: v1, kind: Pod, metadata: {name: web, labels: {app: web}}}
.container: &c {name: web, image: "nginx:1.27"}
.plain: &plain {<<: *pod, spec: {containers: [*c]}}
.waiting: &waiting {<<: *pod, spec: {schedulerName: none, containers: [*c]}}

# Containers
container-no-name: {create: {<<: *pod, spec: {containers: [{<<: *c, name: ""}]}}}
container-bad-name: {create: {<<: *pod, spec: {containers: [{<<: *c, name: My_App}]}}}
image-missing: {create: {<<: *pod, spec: {containers: [{<<: *c, image: ""}]}}}
image-with-space: {create: {<<: *pod, spec: {containers: [{<<: *c, image: "nginx "}]}}}
image-latest: {create: {<<: *pod, spec: {containers: [{<<: *c, image: "nginx:latest"}]}}}
image-untagged: {create: {<<: *pod, spec: {containers: [{<<: *c, image: localhost:5000/web}]}}}
image-uppercase: {create: {<<: *pod, spec: {containers: [{<<: *c, image: Nginx}]}}}
image-digest: {create: {<<: *pod, spec: {containers: [{<<: *c, image: "nginx@sha256:0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"}]}}}
image-short-digest: {create: {<<: *pod, spec: {containers: [{<<: *c, image: "nginx:latest@sha256:01"}]}}}
container-words: {create: {<<: *pod, spec: {containers: [{<<: *c, imagePullPolicy: always, terminationMessagePolicy: Logs}]}}}
container-restart-policy: {create: {<<: *pod, spec: {containers: [{<<: *c, restartPolicy: Always}]}}}
container-restart-rules: {create: {<<: *pod, spec: {containers: [{<<: *c, restartPolicyRules: [{action: Restart, exitCodes: {operator: In, values: [1]}}]}]}}}
ports-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, ports: [{name: HTTP, containerPort: 0}, {name: a-very-long-port-name, containerPort: 70000, hostPort: -1}, {name: "80", containerPort: 80, protocol: http}]}]}}}
ports-same-name: {create: {<<: *pod, spec: {containers: [{<<: *c, ports: [{name: a, containerPort: 1}, {name: a, containerPort: 2}]}]}}}
ports-same-host-port: {create: {<<: *pod, spec: {containers: [{<<: *c, ports: [{containerPort: 1, hostPort: 80}, {containerPort: 2, hostPort: 80}]}]}}}
ports-repeated: {create: {<<: *pod, spec: {containers: [{<<: *c, ports: [{containerPort: 80}, {containerPort: 80}, {containerPort: 80, hostPort: 80}, {containerPort: 80, protocol: UDP}]}]}}}
ports-host-ip: {create: {<<: *pod, spec: {containers: [{<<: *c, ports: [{containerPort: 80, hostIP: 10.0.0.1}, {containerPort: 81, hostPort: 81, hostIP: 10.0.0.1}, {containerPort: 81, hostPort: 81}]}]}}}
env-names: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: ""}, {name: "A=B"}, {name: "1 a.b"}]}]}}}
env-repeated: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, value: x}, {name: A, value: z}]}]}}}
env-repeated-and-used: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, value: x}, {name: A, value: "$(A):z"}, {name: B, value: x}, {name: C, value: "$(B)"}, {name: B, value: z}]}]}}}
env-repeated-alike: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, value: x}, {name: A, value: x}, {name: A, valueFrom: {fieldRef: {fieldPath: metadata.name}}}]}]}}}
env-sources: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {}}, {name: B, valueFrom: {secretKeyRef: {name: a, key: a}, configMapKeyRef: {name: a, key: a}}}]}]}}}
env-keys: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {secretKeyRef: {name: My_Secret}}}, {name: B, valueFrom: {configMapKeyRef: {key: a b}}}]}]}}}
env-fields: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['app']"}}}, {name: B, valueFrom: {fieldRef: {fieldPath: status.podIP}}}, {name: C, valueFrom: {resourceFieldRef: {resource: limits.cpu}}}]}]}}}
env-fields-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {fieldRef: {fieldPath: metadata.labels}}}, {name: B, valueFrom: {fieldRef: {fieldPath: status.podIp}}}, {name: C, valueFrom: {fieldRef: {fieldPath: ""}}}, {name: D, valueFrom: {fieldRef: {fieldPath: status.phase}}}]}]}}}
env-subscripts-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {fieldRef: {fieldPath: "metadata.labels['a b']"}}}, {name: B, valueFrom: {fieldRef: {fieldPath: "spec.x['a']"}}}, {name: C, valueFrom: {fieldRef: {fieldPath: metadata.labels.app}}}, {name: D, valueFrom: {fieldRef: {apiVersion: v2, fieldPath: metadata.name}}}]}]}}}
env-resources-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {resourceFieldRef: {resource: cpu}}}, {name: B, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1Mi}}}, {name: C, valueFrom: {resourceFieldRef: {resource: requests.memory, divisor: 1m}}}, {name: D, valueFrom: {resourceFieldRef: {resource: limits.ephemeral-storage, divisor: 2}}}]}]}}}
env-file: {create: {<<: *pod, spec: {containers: [{<<: *c, env: [{name: A, valueFrom: {fileKeyRef: {volumeName: a, path: a, key: a}}}]}]}}}
envfrom-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, envFrom: [{}, {configMapRef: {name: ""}}, {prefix: "a=", secretRef: {name: A_B}}, {secretRef: {name: a}, configMapRef: {name: a}}]}]}}}
resources-limits-only: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {cpu: 0.5, memory: 1Gi, nvidia.com/gpu: 1}}}]}}}
resources-rounded: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {requests: {cpu: 100u, memory: 0.1Gi}, limits: {ephemeral-storage: 1500m}}}]}}}
resources-unknown: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {requests: {gpu: 1}}}]}}}
resources-storage: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {requests: {storage: 1Gi}}}]}}}
resources-uppercase: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {CPU: 1}}}]}}}
resources-bad-name: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {requests: {"a b": 1}}}]}}}
resources-negative: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {cpu: -1}}}]}}}
resources-half-a-gpu: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {nvidia.com/gpu: 0.5}}}]}}}
resources-unequal-gpu: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {nvidia.com/gpu: 2}, requests: {nvidia.com/gpu: 1}}}]}}}
resources-hugepages-alone: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {hugepages-2Mi: 4Mi}}}]}}}
resources-hugepages-uneven: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {limits: {hugepages-2Mi: 3Mi, cpu: 1}}}]}}}
resources-unknown-claim: {create: {<<: *pod, spec: {containers: [{<<: *c, resources: {claims: [{name: gpu}]}}]}}}
resize-policy: {create: {<<: *pod, spec: {containers: [{<<: *c, resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}, {resourceName: cpu, restartPolicy: Never}, {resourceName: disk, restartPolicy: ""}]}]}}}
probes-defaults: {create: {<<: *pod, spec: {containers: [{<<: *c, livenessProbe: {httpGet: {port: http}}, readinessProbe: {grpc: {port: 9}}, startupProbe: {exec: {command: [ls]}}}]}}}
probes-two-handlers: {create: {<<: *pod, spec: {containers: [{<<: *c, livenessProbe: {exec: {}, httpGet: {port: 80}, tcpSocket: {port: 80}}}]}}}
probes-numbers: {create: {<<: *pod, spec: {containers: [{<<: *c, readinessProbe: {tcpSocket: {port: 0}, initialDelaySeconds: -1, periodSeconds: -1, timeoutSeconds: -1, failureThreshold: -1, successThreshold: 2}, startupProbe: {grpc: {port: 0}, successThreshold: 2}}]}}}
probes-http: {create: {<<: *pod, spec: {containers: [{<<: *c, livenessProbe: {httpGet: {port: 80, scheme: http, httpHeaders: [{name: "a b", value: c}]}}}]}}}
probes-grace: {create: {<<: *pod, spec: {containers: [{<<: *c, livenessProbe: {grpc: {port: 9}, terminationGracePeriodSeconds: 0}, readinessProbe: {grpc: {port: 9}, terminationGracePeriodSeconds: 5}}]}}}
hooks: {create: {<<: *pod, spec: {containers: [{<<: *c, lifecycle: {postStart: {httpGet: {port: 80}}, preStop: {sleep: {seconds: 0}}}}]}}}
hooks-wrong: {create: {<<: *pod, spec: {containers: [{<<: *c, lifecycle: {postStart: {}, preStop: {sleep: {seconds: 31}}}}]}}}
hooks-two-handlers: {create: {<<: *pod, spec: {containers: [{<<: *c, lifecycle: {preStop: {exec: {command: [ls]}, sleep: {seconds: 1}}}}]}}}
hooks-stop-signal: {create: {<<: *pod, spec: {containers: [{<<: *c, lifecycle: {stopSignal: SIGINT}}]}}}
security-ids: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {runAsUser: -1, runAsGroup: 4294967296}}]}}}
security-escalation: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {privileged: true, allowPrivilegeEscalation: false, capabilities: {add: [CAP_SYS_ADMIN]}}}]}}}
security-proc-mount: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {procMount: Unmasked}}]}}}
security-profiles-local: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {seccompProfile: {type: Localhost}, appArmorProfile: {type: Localhost}}}]}}}
security-profiles-named: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {seccompProfile: {type: RuntimeDefault, localhostProfile: a}, appArmorProfile: {type: Unconfined, localhostProfile: a}}}]}}}
security-profiles-unknown: {create: {<<: *pod, spec: {containers: [{<<: *c, securityContext: {seccompProfile: {type: runtime/default}, appArmorProfile: {type: default}}}]}}}
mounts-unnamed: {create: {<<: *pod, spec: {containers: [{<<: *c, volumeMounts: [{name: "", mountPath: ""}]}]}}}

# Volumes
mounts-same-path: {create: {<<: *pod, spec: {volumes: [{name: v}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /a}, {name: v, mountPath: /a}]}]}}}
mounts-subpaths: {create: {<<: *pod, spec: {volumes: [{name: v}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /a, subPath: /a}, {name: v, mountPath: /b, subPath: ../a, subPathExpr: /b}]}]}}}
mounts-modes: {create: {<<: *pod, spec: {volumes: [{name: v}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /a, mountPropagation: Bidirectional}, {name: v, mountPath: /b, mountPropagation: shared, recursiveReadOnly: Enabled}]}]}}}
mounts-devices: {create: {<<: *pod, spec: {volumes: [{name: v}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /a}], volumeDevices: [{name: v, devicePath: /a}, {name: w, devicePath: ""}]}]}}}
volume-defaults: {create: {<<: *pod, spec: {volumes: [{name: v}, {name: b, hostPath: {path: /a}}, {name: c, secret: {secretName: a}}, {name: d, configMap: {name: a}}, {name: e, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.labels}}]}}, {name: f, projected: {sources: [{serviceAccountToken: {path: t}}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-plugin-defaults: {create: {<<: *pod, spec: {volumes: [{name: v, iscsi: {targetPortal: a, iqn: "iqn.2001-04.com.example:a", lun: 0}}, {name: b, rbd: {monitors: [a], image: a}}, {name: c, azureDisk: {diskName: a, diskURI: "https://a"}}, {name: d, scaleIO: {gateway: a, system: a, volumeName: a, secretRef: {name: a}}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-retired: {create: {<<: *pod, spec: {volumes: [{name: v, gitRepo: {repository: a}}, {name: b, glusterfs: {endpoints: a, path: a}}, {name: c, cephfs: {monitors: [a]}}, {name: d, flocker: {datasetName: a}}, {name: e, storageos: {volumeName: a}}, {name: f, quobyte: {registry: "a:1", volume: a}}, {name: g, photonPersistentDisk: {pdID: a}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-names: {create: {<<: *pod, spec: {volumes: [{name: v}, {name: v}, {name: My_Data}, {name: ""}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-two-types: {create: {<<: *pod, spec: {volumes: [{name: v, emptyDir: {}, hostPath: {path: /a}, configMap: {name: a}, persistentVolumeClaim: {claimName: a}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-image: {create: {<<: *pod, spec: {volumes: [{name: v, image: {reference: a}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-required: {create: {<<: *pod, spec: {volumes: [{name: v, secret: {}}, {name: b, configMap: {}}, {name: c, persistentVolumeClaim: {claimName: ""}}, {name: d, hostPath: {path: ""}}, {name: e, nfs: {server: "", path: ""}}, {name: f, csi: {driver: ""}}, {name: g, ephemeral: {}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-cloud-required: {create: {<<: *pod, spec: {volumes: [{name: v, gcePersistentDisk: {pdName: ""}}, {name: b, awsElasticBlockStore: {volumeID: ""}}, {name: c, azureFile: {secretName: "", shareName: ""}}, {name: d, gitRepo: {repository: "", directory: /a}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-paths: {create: {<<: *pod, spec: {volumes: [{name: v, hostPath: {path: /a/../b, type: directory}}, {name: b, nfs: {server: a, path: a}}, {name: c, emptyDir: {sizeLimit: -1}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-modes: {create: {<<: *pod, spec: {volumes: [{name: v, secret: {secretName: a, defaultMode: 644}}, {name: b, configMap: {name: a, items: [{key: a, path: a, mode: 755}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-items: {create: {<<: *pod, spec: {volumes: [{name: v, configMap: {name: a, items: [{key: "", path: ""}, {key: a, path: /etc/a}, {key: a, path: ../a}, {key: a, path: ..a}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-items-overlap: {create: {<<: *pod, spec: {volumes: [{name: v, configMap: {name: a, items: [{key: a, path: a}, {key: b, path: a}, {key: b, path: a/b}]}}, {name: b, secret: {secretName: s, items: [{key: a, path: a/b}, {key: b, path: a}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-downward: {create: {<<: *pod, spec: {volumes: [{name: v, downwardAPI: {items: [{path: a}, {path: b, fieldRef: {fieldPath: spec.nodeName}}, {path: c, resourceFieldRef: {resource: limits.cpu}}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-projected: {create: {<<: *pod, spec: {volumes: [{name: v, projected: {sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: b, items: [{key: a, path: a}]}}, {secret: {}, configMap: {name: a}}, {serviceAccountToken: {path: "", expirationSeconds: 60}}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-projected-overlap: {create: {<<: *pod, spec: {volumes: [{name: v, projected: {sources: [{secret: {name: a, items: [{key: a, path: a}]}}, {configMap: {name: b, items: [{key: a, path: a/b}]}}, {serviceAccountToken: {path: a}}]}}, {name: b, downwardAPI: {items: [{path: a, fieldRef: {fieldPath: metadata.uid}}, {path: a, fieldRef: {fieldPath: metadata.name}}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-two-disks: {create: {<<: *pod, spec: {volumes: [{name: v, emptyDir: {}, gcePersistentDisk: {pdName: a}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-projected-empty: {create: {<<: *pod, spec: {volumes: [{name: v, projected: {sources: [{}]}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-ephemeral: {create: {<<: *pod, spec: {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1500m}}}}}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}
volume-ephemeral-wrong: {create: {<<: *pod, spec: {volumes: [{name: v, ephemeral: {volumeClaimTemplate: {metadata: {name: a}, spec: {}}}}], containers: [{<<: *c, volumeMounts: [{name: v, mountPath: /v}]}]}}}

# The Pod as a whole
init-probes: {create: {<<: *pod, spec: {initContainers: [{name: i, image: a, lifecycle: {preStop: {sleep: {seconds: 1}}}, livenessProbe: {}, readinessProbe: {}, startupProbe: {}}], containers: [*c]}}}
init-same-name: {create: {<<: *pod, spec: {initContainers: [*c, {name: i, image: a, restartPolicy: Never}], containers: [*c]}}}
init-restart-policy-misspelt: {create: {<<: *pod, spec: {initContainers: [{name: i, image: a, restartPolicy: always}], containers: [*c]}}}
init-resize: {create: {<<: *pod, spec: {initContainers: [{name: i, image: a, resizePolicy: [{resourceName: cpu, restartPolicy: RestartContainer}]}], containers: [*c]}}}
sidecar: {create: {<<: *pod, spec: {initContainers: [{name: i, image: a, restartPolicy: Always, readinessProbe: {tcpSocket: {port: 1}}, lifecycle: {preStop: {sleep: {seconds: 1}}}}], containers: [*c]}}}
sidecar-wrong: {create: {<<: *pod, spec: {initContainers: [{name: i, image: a, restartPolicy: Always, livenessProbe: {}}], containers: [*c]}}}
containers-unnamed: {create: {<<: *pod, spec: {containers: [{image: a}, {image: a}]}}}
containers-same-host-port: {create: {<<: *pod, spec: {containers: [{name: a, image: a, ports: [{containerPort: 80, hostPort: 80}]}, {name: b, image: a, ports: [{containerPort: 80, hostPort: 80}]}]}}}
containers-same-port: {create: {<<: *pod, spec: {containers: [{name: a, image: a, ports: [{name: http, containerPort: 80}]}, {name: b, image: a, ports: [{name: http, containerPort: 80}]}]}}}
ephemeral-containers: {create: {<<: *pod, spec: {ephemeralContainers: [{name: debug, image: a}], containers: [*c]}}}
host-network: {create: {<<: *pod, spec: {hostNetwork: true, containers: [{<<: *c, ports: [{containerPort: 80}]}]}}}
host-network-other-port: {create: {<<: *pod, spec: {hostNetwork: true, containers: [{<<: *c, ports: [{containerPort: 80, hostPort: 8080}]}]}}}
host-users: {create: {<<: *pod, spec: {hostUsers: false, hostNetwork: true, hostPID: true, hostIPC: true, shareProcessNamespace: true, containers: [*c]}}}
pod-words: {create: {<<: *pod, spec: {restartPolicy: never, dnsPolicy: Cluster, os: {name: Linux}, containers: [*c]}}}
pod-names: {create: {<<: *pod, spec: {nodeName: Node_1, hostname: a.b, subdomain: A, activeDeadlineSeconds: 0, nodeSelector: {disk: a b}, containers: [*c]}}}
pod-negative-grace: {create: {<<: *pod, spec: {terminationGracePeriodSeconds: -5, containers: [*c]}}}
pod-hostname-override: {create: {<<: *pod, spec: {hostnameOverride: a, containers: [*c]}}}
pod-old-account-field: {create: {<<: *pod, spec: {serviceAccount: default, automountServiceAccountToken: false, containers: [*c]}}}
pod-security: {create: {<<: *pod, spec: {securityContext: {fsGroup: -1, runAsUser: -1, runAsGroup: -1, supplementalGroups: [-1], fsGroupChangePolicy: Never, seccompProfile: {type: ""}, supplementalGroupsPolicy: a, seLinuxChangePolicy: a}, containers: [*c]}}}
pod-sysctls: {create: {<<: *pod, spec: {hostNetwork: true, securityContext: {sysctls: [{name: "", value: a}, {name: A B, value: a}, {name: net.core.somaxconn, value: a}, {name: net.core.somaxconn, value: a}]}, containers: [*c]}}}
pod-windows-with-linux-fields: {create: {<<: *pod, spec: {os: {name: windows}, hostPID: true, securityContext: {runAsUser: 1, fsGroup: 1, seccompProfile: {type: RuntimeDefault}}, containers: [{<<: *c, securityContext: {privileged: false, runAsUser: 1, readOnlyRootFilesystem: true, capabilities: {}}}]}}}
pod-linux-with-windows-fields: {create: {<<: *pod, spec: {os: {name: linux}, securityContext: {windowsOptions: {runAsUserName: a}}, containers: [*c]}}}
pod-resources: {create: {<<: *pod, spec: {resources: {limits: {cpu: 1, memory: 1Gi}}, containers: [{<<: *c, resources: {requests: {cpu: 100m}}}]}}}
pod-resources-guaranteed: {create: {<<: *pod, spec: {resources: {limits: {cpu: 1, memory: 1Gi}}, containers: [*c]}}}
pod-resources-too-small: {create: {<<: *pod, spec: {resources: {limits: {cpu: 1}, requests: {cpu: 1}}, containers: [{<<: *c, resources: {limits: {cpu: 2}}}]}}}
pod-resources-unknown: {create: {<<: *pod, spec: {resources: {limits: {ephemeral-storage: 1Gi}}, containers: [*c]}}}
pod-claims: {create: {<<: *pod, spec: {resourceClaims: [{name: a}, {name: b, resourceClaimName: a, resourceClaimTemplateName: a}], containers: [*c]}}}
dns-none: {create: {<<: *pod, spec: {dnsPolicy: None, containers: [*c]}}}
dns-none-without-servers: {create: {<<: *pod, spec: {dnsPolicy: None, dnsConfig: {searches: [a]}, containers: [*c]}}}
dns-wrong: {create: {<<: *pod, spec: {dnsConfig: {nameservers: [dns.google, 1.1.1.1, 1.1.1.2, 1.1.1.3], searches: [A B, a., ., _a.b], options: [{value: a}]}, containers: [*c]}}}
dns-odd-addresses: {create: {<<: *pod, spec: {dnsConfig: {nameservers: [01.1.1.1]}, hostAliases: [{ip: 1.1.1.1, hostnames: [a]}, {ip: 1.1.1.1, hostnames: [b]}], containers: [*c]}}}
host-aliases-wrong: {create: {<<: *pod, spec: {hostAliases: [{ip: localhost, hostnames: [A_b]}], containers: [*c]}}}
pull-secrets: {create: {<<: *pod, spec: {imagePullSecrets: [{name: a}, {name: a}, {}], containers: [*c]}}}
gates: {create: {<<: *pod, spec: {schedulingGates: [{name: example.com/a}], readinessGates: [{conditionType: example.com/b}], containers: [*c]}}}
gates-wrong: {create: {<<: *pod, spec: {nodeName: a, schedulingGates: [{name: a b}, {name: a}, {name: a}], readinessGates: [{conditionType: a b}], containers: [*c]}}}
overhead-without-class: {create: {<<: *pod, spec: {overhead: {cpu: 1}, containers: [*c]}}}
runtime-class-unknown: {create: {<<: *pod, spec: {runtimeClassName: gvisor, containers: [*c]}}}
priority-given: {create: {<<: *pod, spec: {priority: 5, containers: [*c]}}}
priority-policy-given: {create: {<<: *pod, spec: {preemptionPolicy: Never, containers: [*c]}}}
priority-system: {create: {<<: *pod, spec: {priorityClassName: system-node-critical, containers: [*c]}}}
tolerations-wrong: {create: {<<: *pod, spec: {tolerations: [{value: a}, {key: a b, operator: exists}, {key: a, value: a b}, {key: a, effect: NoSchedule, tolerationSeconds: 1}, {key: a, effect: noSchedule}, {key: a, operator: Exists, value: b}], containers: [*c]}}}
tolerations-for-all: {create: {<<: *pod, spec: {tolerations: [{operator: Exists}], containers: [*c]}}}
node-labels-retired: {create: {<<: *pod, spec: {nodeSelector: {beta.kubernetes.io/os: linux}, affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: node-role.kubernetes.io/master, operator: Exists}]}]}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, preference: {matchExpressions: [{key: failure-domain.beta.kubernetes.io/zone, operator: In, values: [a b]}]}}]}}, containers: [*c]}}}
node-affinity-no-terms: {create: {<<: *pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: []}, preferredDuringSchedulingIgnoredDuringExecution: [{weight: 0, preference: {}}]}}, containers: [*c]}}}
node-affinity-wrong: {create: {<<: *pod, spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: In}, {key: a, operator: Exists, values: [a]}, {key: a, operator: Gt}, {key: a b, operator: Equals, values: [a b]}], matchFields: [{key: name, operator: Exists}, {key: metadata.name, operator: In, values: [A, b]}]}]}}}, containers: [*c]}}}
pod-affinity-wrong: {create: {<<: *pod, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a b, namespaces: [A], labelSelector: {matchExpressions: [{key: a, operator: In}]}, namespaceSelector: {matchLabels: {a: a b}}}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 101, podAffinityTerm: {topologyKey: ""}}]}}, containers: [*c]}}}
pod-affinity-no-selector: {create: {<<: *pod, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a}}]}}, containers: [*c]}}}
label-keys: {create: {<<: *pod, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, labelSelector: {}, matchLabelKeys: [app, absent]}]}, podAntiAffinity: {preferredDuringSchedulingIgnoredDuringExecution: [{weight: 1, podAffinityTerm: {topologyKey: a, labelSelector: {}, mismatchLabelKeys: [app]}}]}}, containers: [*c]}}}
label-keys-wrong: {create: {<<: *pod, spec: {affinity: {podAffinity: {requiredDuringSchedulingIgnoredDuringExecution: [{topologyKey: a, matchLabelKeys: [app]}, {topologyKey: a, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}, {topologyKey: a, labelSelector: {}, matchLabelKeys: [b, a b], mismatchLabelKeys: [b]}]}}, containers: [*c]}}}
spread: {create: {<<: *pod, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {}, matchLabelKeys: [app]}, {maxSkew: 1, topologyKey: failure-domain.beta.kubernetes.io/zone, whenUnsatisfiable: ScheduleAnyway}], containers: [*c]}}}
spread-wrong: {create: {<<: *pod, spec: {topologySpreadConstraints: [{maxSkew: 0, topologyKey: "", whenUnsatisfiable: Never, minDomains: 0, nodeAffinityPolicy: honor, nodeTaintsPolicy: a, matchLabelKeys: [a]}], containers: [*c]}}}
spread-repeated: {create: {<<: *pod, spec: {topologySpreadConstraints: [{maxSkew: 1, topologyKey: a, whenUnsatisfiable: DoNotSchedule}, {maxSkew: 2, topologyKey: a, whenUnsatisfiable: DoNotSchedule, labelSelector: {matchLabels: {app: web}}, matchLabelKeys: [app]}], containers: [*c]}}}
name-with-dot: {create: {<<: *pod, metadata: {name: web.v1}, spec: {containers: [*c]}}}
annotations-retired: {create: {<<: *pod, metadata: {name: web, annotations: {scheduler.alpha.kubernetes.io/critical-pod: "", seccomp.security.alpha.kubernetes.io/pod: runtime/default, container.seccomp.security.alpha.kubernetes.io/web: runtime/default}}, spec: {containers: [*c]}}}
annotations-apparmor: {create: {<<: *pod, metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/web: localhost/a}}, spec: {containers: [*c]}}}
annotations-apparmor-wrong: {create: {<<: *pod, metadata: {name: web, annotations: {container.apparmor.security.beta.kubernetes.io/db: strict}}, spec: {containers: [*c]}}}
annotations-deletion-cost: {create: {<<: *pod, metadata: {name: web, annotations: {controller.kubernetes.io/pod-deletion-cost: high}}, spec: {containers: [*c]}}}
annotations-mirror: {create: {<<: *pod, metadata: {name: web, annotations: {kubernetes.io/config.mirror: a}}, spec: {containers: [*c]}}}

# Updates. A scheduler that does not exist leaves these Pods alone.
update-image:
- create: *waiting
- patch: {spec: {containers: [{name: web, image: b}]}}
- patch: {spec: {containers: [{name: web, image: ""}]}}
- patch: {spec: {containers: [{name: web, image: " b"}]}}
update-fixed-fields:
- create: *waiting
- patch: {spec: {nodeName: a}}
- patch: {spec: {nodeSelector: {a: b}}}
- patch: {spec: {initContainers: [{name: i, image: a}]}}
- patch: {spec: {priority: null, preemptionPolicy: null}}
- patch: {spec: {schedulingGates: [{name: a}]}}
update-deadline:
- create: *waiting
- patch: {spec: {activeDeadlineSeconds: 60}}
- patch: {spec: {activeDeadlineSeconds: 90}}
- patch: {spec: {activeDeadlineSeconds: 30}}
- patch: {spec: {activeDeadlineSeconds: null}}
- patch: {spec: {activeDeadlineSeconds: -1}}
update-tolerations:
- create: {<<: *pod, spec: {schedulerName: none, tolerations: [{key: a, operator: Exists}], containers: [*c]}}
- json: [{op: add, path: /spec/tolerations/-, value: {key: b}}]
- json: [{op: replace, path: /spec/tolerations/1/tolerationSeconds, value: 5}]
- patch: {spec: {tolerations: []}}
update-gated:
- create: {<<: *pod, spec: {schedulerName: none, schedulingGates: [{name: a}], nodeSelector: {a: b}, containers: [*c]}}
- table: true
- patch: {spec: {nodeSelector: {c: d}}}
- patch: {spec: {nodeSelector: {a: z}}}
- merge: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: a, operator: Exists}]}]}}}}}
- merge: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{matchExpressions: [{key: b, operator: Exists}]}]}}}}}
- merge: {spec: {affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [{}, {}]}}}}}
- merge: {spec: {schedulingGates: null}}

# Status, tables and field selectors
status-wrong:
- create: *waiting
- status: {podIP: a}
- status: {qosClass: Guaranteed}
- status: {nominatedNodeName: A_}
- status: {conditions: [{type: a b, status: "True"}]}
- status: {podIP: 10.0.0.1, hostIP: 10.0.0.2}
table-states:
- create: *waiting
- table: true
- status: {phase: Running, podIP: 10.0.0.1, nominatedNodeName: a, containerStatuses: [{name: web, ready: true, restartCount: 2, state: {running: {}}}]}
- table: true
- status: {containerStatuses: [{name: web, ready: true, state: {waiting: {}}}]}
- table: true
- status: {containerStatuses: [{name: web, state: {terminated: {exitCode: 3}}}]}
- table: true
- status: {containerStatuses: [{name: web, state: {terminated: {exitCode: 137, signal: 9}}}]}
- table: true
- status: {phase: Failed, reason: Evicted, containerStatuses: null}
- table: true
table-init:
- create: {<<: *pod, spec: {schedulerName: none, initContainers: [{name: i, image: a}], readinessGates: [{conditionType: a}, {conditionType: b}], containers: [*c]}}
- status: {conditions: [{type: a, status: "True"}], initContainerStatuses: [{name: i, state: {waiting: {}}}]}
- table: true
- status: {initContainerStatuses: [{name: i, restartCount: 1, state: {terminated: {exitCode: 1}}}]}
- table: true
- status: {initContainerStatuses: [{name: i, state: {terminated: {exitCode: 0}}}, {name: stranger, state: {running: {}}}]}
- table: true
table-mixed-ends:
- create: {<<: *pod, spec: {schedulerName: none, restartPolicy: Never, containers: [*c, {name: b, image: a}]}}
- status: {phase: Failed, containerStatuses: [{name: web, state: {terminated: {exitCode: 0, reason: Completed}}}, {name: b, state: {terminated: {exitCode: 1, reason: Error}}}]}
- table: true
field-selectors:
- create: *waiting
- {all: true, path: "?fieldSelector=status.phase=Pending"}
- {all: true, path: "?fieldSelector=spec.nodeName="}
- {all: true, path: "?fieldSelector=spec.restartPolicy!=Always"}
- {all: true, path: "?fieldSelector=spec.hostNetwork=false,spec.schedulerName=none,spec.serviceAccountName=default"}
- {all: true, path: "?fieldSelector=status.podIPs="}
- {all: true, path: "?fieldSelector=status.hostIP=a"}

# Admission
service-account:
- create: {apiVersion: v1, kind: ServiceAccount, metadata: {name: robot}, automountServiceAccountToken: false, imagePullSecrets: [{name: registry}]}
- table: true
- create: {<<: *pod, spec: {serviceAccountName: robot, containers: [*c]}}
- create: {<<: *pod, metadata: {name: b}, spec: {serviceAccountName: robot, automountServiceAccountToken: true, imagePullSecrets: [{name: own}], containers: [*c]}}
token-volume-kept: {create: {<<: *pod, spec: {volumes: [{name: kube-api-access-abcde}], containers: [*c]}}}
priority-class:
- create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: case-high}, value: 1000, preemptionPolicy: Never}
- table: true
- merge: {value: 1}
- merge: {preemptionPolicy: PreemptLowerPriority}
- merge: {description: a}
- create: {<<: *pod, spec: {priorityClassName: case-high, containers: [*c]}}
priority-class-reserved: {create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: system-mine}, value: 1, preemptionPolicy: never}}
priority-class-system:
- create: {apiVersion: scheduling.k8s.io/v1, kind: PriorityClass, metadata: {name: system-node-critical}, value: 1}
- {delete: {}, path: "?dryRun=All"}
runtime-class:
- create: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: case-kata}, handler: kata, overhead: {podFixed: {cpu: 250m}}, scheduling: {nodeSelector: {kata: "yes"}, tolerations: [{key: a, operator: Exists}]}}
- table: true
- merge: {handler: b}
- create: {<<: *pod, spec: {runtimeClassName: case-kata, tolerations: [{key: a, value: b}], containers: [*c]}}
- create: {<<: *pod, spec: {runtimeClassName: case-kata, nodeSelector: {kata: "no"}, containers: [*c]}}
- create: {<<: *pod, spec: {runtimeClassName: case-kata, overhead: {cpu: 1}, containers: [*c]}}
runtime-class-wrong: {create: {apiVersion: node.k8s.io/v1, kind: RuntimeClass, metadata: {name: case-kata}, handler: A_, overhead: {podFixed: {cpu: -1}}, scheduling: {nodeSelector: {a: a b}, tolerations: [{key: a}, {key: a}, {value: a}]}}}

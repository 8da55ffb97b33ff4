# What a story's "create" starts from, by kind. $name is the object's name and $ns the story's namespace.
.pod: &pod
  metadata: {labels: {app: $name}}
  spec:
    containers:
    - name: app
      image: story/server:v1
      readinessProbe: {exec: {command: [test, "!", -f, /tmp/unready]}, periodSeconds: 1, failureThreshold: 1}
.set: &set
  spec: {selector: {matchLabels: {app: $name}}, template: *pod}
.job: &job
  spec:
    template:
      metadata: {labels: {app: $name}}
      spec: {restartPolicy: Never, containers: [{name: app, image: "story/task:v1"}]}

pod: *pod
deployment: *set
replicaset: *set
daemonset: *set
statefulset:
  spec: {serviceName: $name, selector: {matchLabels: {app: $name}}, template: *pod}
job: *job
cronjob:
  spec: {schedule: "* * * * *", jobTemplate: *job}
service:
  spec: {selector: {app: $name}, ports: [{port: 80}]}
poddisruptionbudget:
  spec: {selector: {matchLabels: {app: $name}}}
persistentvolumeclaim:
  spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
persistentvolume:
  spec: {storageClassName: $ns, accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, nfs: {server: files.test, path: /$name}}
storageclass:
  provisioner: kubernetes.io/no-provisioner
# A story's own nodes are a pool that its Pods select, in a zone of their own.
node:
  metadata:
    labels: {pool: $ns, topology.kubernetes.io/zone: $ns, kubernetes.io/hostname: $name}

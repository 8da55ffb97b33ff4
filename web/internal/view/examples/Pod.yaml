apiVersion: v1
kind: Pod
metadata:
  name: hello
spec:
  containers:
  - name: hello
    image: busybox:1.36
    command: [sh, -c, "echo hello; sleep 20; exit 1"]

apiVersion: v1
kind: Node
metadata:
  name: node-4
  labels:
    topology.kubernetes.io/zone: zone-a
status:
  capacity:
    cpu: "8"
    memory: 16Gi

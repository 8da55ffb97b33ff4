apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: cache
spec:
  minAvailable: 1
  selector:
    matchLabels:
      app: cache

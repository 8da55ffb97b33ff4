apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: cache-from-web
spec:
  podSelector:
    matchLabels:
      app: cache
  policyTypes: [Ingress]
  ingress:
  - from:
    - podSelector:
        matchLabels:
          app: web
    ports:
    - port: 6379

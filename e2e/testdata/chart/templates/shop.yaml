apiVersion: v1
kind: ServiceAccount
metadata: {name: {{ .Release.Name }} }
---
apiVersion: v1
kind: Service
metadata: {name: {{ .Release.Name }} }
spec:
  selector: {app: {{ .Release.Name }} }
  ports: [{port: 80}]
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: {{ .Release.Name }} }
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels: {app: {{ .Release.Name }} }
  template:
    metadata:
      labels: {app: {{ .Release.Name }} }
    spec:
      serviceAccountName: {{ .Release.Name }}
      containers:
      - {name: web, image: "nginx:{{ .Values.tag }}"}

# kubestep on a Kubernetes cluster. Put in the image that you have built and pushed.
# Behind an Ingress, add the arguments --public-url https://YOUR-HOST.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: kubestep
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 10Gi
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: kubestep
spec:
  # One server to a data folder, during an update too.
  replicas: 1
  strategy:
    type: Recreate
  selector:
    matchLabels:
      app: kubestep
  template:
    metadata:
      labels:
        app: kubestep
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        fsGroup: 65532
        seccompProfile:
          type: RuntimeDefault
      containers:
      - name: kubestep
        image: registry.example.org/kubestep:v1
        # Below the claim and the memory limit, so that kubestep refuses in words before the system does.
        args: [--max-disk=8192, --max-memory=1024, --max-kubectls=64]
        ports:
        - name: http
          containerPort: 8080
        readinessProbe:
          httpGet: {path: /healthz, port: http}
        livenessProbe:
          httpGet: {path: /healthz, port: http}
          timeoutSeconds: 5
          failureThreshold: 6
        resources:
          requests: {cpu: "1", memory: 2Gi}
          limits: {memory: 4Gi}
        securityContext:
          allowPrivilegeEscalation: false
          readOnlyRootFilesystem: true
          capabilities:
            drop: [ALL]
        volumeMounts:
        - {name: data, mountPath: /data}
        - {name: tmp, mountPath: /tmp}
      volumes:
      - name: data
        persistentVolumeClaim:
          claimName: kubestep
      - name: tmp
        emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: kubestep
spec:
  selector:
    app: kubestep
  ports:
  - name: http
    port: 80
    targetPort: http

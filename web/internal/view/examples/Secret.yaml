apiVersion: v1
kind: Secret
metadata:
  name: login
type: Opaque
stringData:
  username: admin
  password: change-me

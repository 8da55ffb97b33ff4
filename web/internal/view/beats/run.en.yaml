- say:
    en: Let half a minute pass, and watch.
  until:
  - elapsed: 30s
  speed: 10
  explain:
    en: Say here what has happened.
  evidence:
  - run: kubectl get pods

- say:
    en: Start a Pod named `hello`.
  hints:
  - en: Try `kubectl run`.
  solution:
  - run: kubectl run hello --image=nginx
  until:
  - objects: pod/hello
    where: {ready: true}
    label:
      en: The Pod is ready
  explain:
    en: A kubelet has started it.

- say:
    zh: 启动一个名为 `hello` 的 Pod。
  hints:
  - zh: 试试 `kubectl run`。
  solution:
  - run: kubectl run hello --image=nginx
  until:
  - objects: pod/hello
    where: {ready: true}
    label:
      zh: Pod 已就绪
  explain:
    zh: kubelet 把它启动起来了。

- say:
    zh: 让时间走半分钟，看看有什么变化。
  until:
  - elapsed: 30s
  speed: 10
  explain:
    zh: 在这里解释刚才发生了什么。
  evidence:
  - run: kubectl get pods

- say:
    zh: 我们 **删除** 一个 Pod，接下来会怎样？
  point: ["pod?"]
  predict:
  - text:
      zh: 没有谁来补位
  - text:
      zh: 出现一个新的 Pod
    right: true
    when: [{objects: "pod?", where: {new: true}}]
  do: [{delete: "pod?"}]
  until:
  - objects: pod?
    where: {new: true, ready: true}
  explain:
    zh: 它的控制器发现少了一个。

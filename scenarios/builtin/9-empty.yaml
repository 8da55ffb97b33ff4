version: 1
name: empty
title:
  en: An empty cluster
  zh: 空集群
try:
  en: >-
    Three nodes and nothing on them. Press **Add** to paste your own YAML.
  zh: 三个节点，上面什么都没有。按 **添加**，粘贴你自己的 YAML。
seed: 1
nodes:
- {name: node-1, zone: zone-a}
- {name: node-2, zone: zone-b}
- {name: node-3, zone: zone-c}

- say:
    en: We **delete** one Pod. What next?
  point: ["pod?"]
  predict:
  - text:
      en: Nothing takes its place
  - text:
      en: A new Pod comes
    right: true
    when: [{objects: "pod?", where: {new: true}}]
  do: [{delete: "pod?"}]
  until:
  - objects: pod?
    where: {new: true, ready: true}
  explain:
    en: Its controller found one missing.

lesson:
  beats:
  - say:
      zh: 在这里写下先让学员 **看什么**。

lesson:
  beats:
  - say:
      en: Say here what to **look at** first.

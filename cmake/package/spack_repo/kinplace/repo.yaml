repo:
  namespace: kinplace
  api: v2.0

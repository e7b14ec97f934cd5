repo:
  namespace: gamut
  api: v2.0

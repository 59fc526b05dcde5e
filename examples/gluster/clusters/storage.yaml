products:
  gluster:
    version: latest

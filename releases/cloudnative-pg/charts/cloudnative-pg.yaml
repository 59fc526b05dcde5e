# For the chart cloudnative-pg, from github.com/cloudnative-pg/charts. A release has the operator's version, and not
# the chart's. Some patches of the operator have no chart. Leave image.tag out of your values, or it stays as it is.
# Rehearsed with this chart: 1.28.1 -> 1.29.1 -> 1.30.0, after helm install and hopwise import, on a real API server
# where no container runs. The charts were packed from the git tags, without the dashboard's subchart, so the address is
# untested.
upstream:
  sources:
    - {url: https://cloudnative-pg.github.io/charts, chart: cloudnative-pg, appVersion: true}

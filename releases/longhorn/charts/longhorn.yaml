# For the chart longhorn. Leave the tags of its images out of your values, or they stay as they are.
# Rehearsed with this chart: 1.10.2 -> 1.11.3 -> 1.12.1 with no volume, after helm install and hopwise import, on a real
# API server where no container runs. The charts were packed from the git tags, so the address is untested.
upstream:
  sources:
    - {url: https://charts.longhorn.io, chart: longhorn}

defaultsFor:
  - versions: "*"
    actions:
      # The chart's delete hook removes Longhorn's data by itself, so Hopwise cannot keep it.
      - name: delete-volumes
        when: [uninstall]
        approval: >-
          The chart's uninstall Job deletes Longhorn with the data of its volumes. It fails until you set Longhorn's
          setting deleting-confirmation-flag to true.

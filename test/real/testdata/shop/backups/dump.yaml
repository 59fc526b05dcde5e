apiVersion: batch/v1
kind: Job
metadata: {name: dump}
spec:
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: dump
          image: localhost:5000/psql:1
          command: [sh, -c, "pg_dump -h db -f /backups/`date +%s`.sql postgres"]
          volumeMounts: [{name: backups, mountPath: /backups}]
      volumes:
        - {name: backups, persistentVolumeClaim: {claimName: backups}}

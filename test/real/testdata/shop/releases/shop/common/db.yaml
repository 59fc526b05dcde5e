apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: backups}
spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}
---
apiVersion: v1
kind: Service
metadata: {name: db}
spec: {selector: {app: db}, ports: [{port: 5432}]}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  selector: {matchLabels: {app: db}}
  template:
    metadata: {labels: {app: db}}
    spec:
      containers:
        - name: postgres
          image: localhost:5000/psql:1
          env: [{name: PGDATA, value: /data/pg}]
          command:
            - sh
            - -ec
            - |
              if [ ! -d $PGDATA ]; then
                initdb --auth trust --no-sync
                echo 'host all all all trust' >>$PGDATA/pg_hba.conf
                postgres --single postgres <<END
              CREATE TABLE migrations (version text, at timestamptz DEFAULT clock_timestamp());
              CREATE TABLE orders (id serial, writer text, euros bigint, at timestamptz DEFAULT clock_timestamp());
              INSERT INTO orders (writer) SELECT 'seed' FROM generate_series(1, 1000);
              UPDATE orders SET euros = id;
              END
              fi
              exec postgres -h '*' -k /tmp
          readinessProbe: {exec: {command: [pg_isready, -h, /tmp]}, periodSeconds: 1}
          volumeMounts: [{name: data, mountPath: /data}, {name: backups, mountPath: /backups}]
      volumes:
        - {name: data, persistentVolumeClaim: {claimName: data}}
        - {name: backups, persistentVolumeClaim: {claimName: backups}}

apiVersion: batch/v1
kind: Job
metadata:
  name: {{ .Release.Name }}-convert
  annotations:
    helm.sh/hook: pre-upgrade
spec:
  backoffLimit: 0
  template:
    spec:
      restartPolicy: Never
      containers:
        - name: convert
          image: {{ .Values.convertImage | quote }}
          command: [echo, converting the data]

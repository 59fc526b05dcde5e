apiVersion: v1
kind: Secret
metadata:
  name: {{ .Release.Name }}-cache
stringData:
  size: {{ .Values.size }}
  replicas: {{ .Values.replicas | quote }}
  kubernetes: {{ .Capabilities.KubeVersion.Version }}

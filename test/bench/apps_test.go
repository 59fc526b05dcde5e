package bench

import (
	"fmt"
	"strings"
)

// app is four objects. Each of them differs from one revision to the next.
const app = `apiVersion: v1
kind: ServiceAccount
metadata:
  name: NAME
  labels: {app: NAME, revision: "REVISION"}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: NAME
  labels: {app: NAME}
data:
  LOG_LEVEL: info
  BUILD: "REVISION"
---
apiVersion: v1
kind: Service
metadata:
  name: NAME
  labels: {app: NAME, revision: "REVISION"}
spec:
  clusterIP: None
  selector: {app: NAME}
  ports:
    - {name: http, port: 80, targetPort: 8080}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: NAME
  labels: {app: NAME}
spec:
  replicas: 0
  selector:
    matchLabels: {app: NAME}
  template:
    metadata:
      labels: {app: NAME}
    spec:
      serviceAccountName: NAME
      containers:
        - name: app
          image: example.com/app:REVISION
          envFrom:
            - configMapRef: {name: NAME}
`

func appAt(name string, revision int) string {
	return strings.NewReplacer("NAME", name, "REVISION", fmt.Sprint(revision)).Replace(app)
}

// appsVersion is the release of a revision.
func appsVersion(revision int) string { return fmt.Sprintf("1.%d.0", revision) }

// apps returns a product of so many objects, in the namespace default, with a file for each app.
// From one release to the next, every tenth app changes.
func apps(objects, releases int) product {
	p := product{name: "apps", files: map[string]string{"product.yaml": "namespace: default\n"}}
	for release := range releases {
		for i := range objects / 4 {
			name := fmt.Sprintf("app-%04d", i)
			revision := 0
			if i%10 == 0 {
				revision = release
			}
			p.files[appsVersion(release)+"/"+name+".yaml"] = appAt(name, revision)
		}
	}
	return p
}
